//! Closes the ways out that neither a mount nor a Landlock rule covers.

use std::collections::BTreeMap;
use std::io;

use libc::c_int;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// io_uring opens sockets with no system call to filter, and the kernel's keyrings hold credentials.
const ALWAYS_DENIED: [i64; 4] = [
    libc::SYS_io_uring_setup,
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
];
/// On x86-64, each call has a second number with this bit set.
const X32_BIT: i64 = 0x4000_0000;
/// The bits of a socket's type that are not flags.
const SOCKET_TYPE_MASK: u64 = 0xf;

/// The sockets that a check may open. A Unix socket is never one: it reaches any daemon that has a path.
#[derive(Clone, Copy)]
pub(super) enum Sockets {
    None,
    /// Only for a check in a network namespace of its own.
    Internet,
}

/// A filter under which the denied calls fail with "Operation not permitted".
pub(super) fn filter(sockets: Sockets) -> io::Result<BpfProgram> {
    compile(sockets).map_err(io::Error::other)
}

/// The filter as the kernel lays it out, which is how bubblewrap takes it.
pub(super) fn bytes(filter: &BpfProgram) -> Vec<u8> {
    filter
        .iter()
        .flat_map(|op| {
            [
                &op.code.to_ne_bytes()[..],
                &[op.jt, op.jf],
                &op.k.to_ne_bytes(),
            ]
            .concat()
        })
        .collect()
}

fn compile(sockets: Sockets) -> Result<BpfProgram, BackendError> {
    let argument = |index, comparison, value: c_int| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, value as u64)
    };
    // A call is denied if it has no rule or any rule holds, and a rule holds if all of its conditions do.
    let socket = match sockets {
        Sockets::None => Vec::new(),
        Sockets::Internet => {
            // Netlink is how a program lists the interfaces of its namespace.
            let allowed = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
            let differs = allowed
                .into_iter()
                .map(|family| argument(0, SeccompCmpOp::Ne, family));
            vec![SeccompRule::new(differs.collect::<Result<_, _>>()?)?]
        }
    };
    // Runtimes use a pair of sockets as a pipe. Only the datagram kinds can be aimed at a path afterwards.
    let datagram_pair = [libc::SOCK_DGRAM, libc::SOCK_RAW]
        .into_iter()
        .map(|kind| {
            SeccompRule::new(vec![argument(
                1,
                SeccompCmpOp::MaskedEq(SOCKET_TYPE_MASK),
                kind,
            )?])
        })
        .collect::<Result<_, _>>()?;

    let mut denied = BTreeMap::from([
        (libc::SYS_socket, socket),
        (libc::SYS_socketpair, datagram_pair),
    ]);
    denied.extend(ALWAYS_DENIED.map(|call| (call, Vec::new())));
    if cfg!(target_arch = "x86_64") {
        denied.extend(
            denied
                .clone()
                .into_keys()
                .map(|call| (call | X32_BIT, Vec::new())),
        );
    }
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    SeccompFilter::new(
        denied,
        SeccompAction::Allow,
        refusal,
        std::env::consts::ARCH.try_into()?,
    )?
    .try_into()
}
