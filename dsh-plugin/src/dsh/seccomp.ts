// The system calls that lead out of a check's namespaces, as a filter in the form that bubblewrap takes.
import { Refusal } from "../host/boundary.js";

/** By `process.arch`. Always denied: io_uring, which opens sockets unfiltered, and the three calls for keyrings. */
const ARCHITECTURES: Record<string, { id: number; socket: number; socketpair: number; denied: number[] }> = {
  x64: { id: 0xc000003e, socket: 41, socketpair: 53, denied: [425, 248, 249, 250] },
  arm64: { id: 0xc00000b7, socket: 198, socketpair: 199, denied: [425, 217, 218, 219] },
};
/** IPv4, IPv6 and netlink stay inside the network namespace. A Unix socket reaches any daemon that has a path. */
const ALLOWED_FAMILIES = [2, 10, 16];
/** Runtimes use a pair of sockets as a pipe. Only these kinds, datagram and raw, can be aimed at a path afterwards. */
const DENIED_PAIR_TYPES = [2, 3];
const SOCKET_TYPE_MASK = 0xf;
/** On x86-64, each call has a second number with this bit set. */
const X32_BIT = 0x40000000;

/** Offsets in the kernel's `seccomp_data`. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 };
const OP = { load: 0x20, and: 0x54, ifEqual: 0x15, ifAtLeast: 0x35, answer: 0x06 };

/** One instruction of classic BPF. A test that fails skips `skip` instructions. */
type Instruction = [op: number, operand: number, skip?: number];

const ALLOW: Instruction = [OP.answer, 0x7fff0000];
/** "Operation not permitted". */
const DENY: Instruction = [OP.answer, 0x00050001];

export function socketFilter(): Buffer {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture) throw new Refusal({ tag: "no-sandbox", val: `there is no socket filter for ${process.arch}` });
  const { id, socket, socketpair, denied } = architecture;
  const when = (value: number, ...then: Instruction[]): Instruction[] => [[OP.ifEqual, value, then.length], ...then];
  const families = ALLOWED_FAMILIES.flatMap((family) => when(family, ALLOW));
  const pairTypes = DENIED_PAIR_TYPES.flatMap((type) => when(type, DENY));
  const calls: Instruction[] = [
    [OP.load, FIELD.call],
    [OP.ifAtLeast, X32_BIT, 1],
    DENY,
    ...denied.flatMap((call) => when(call, DENY)),
    ...when(socket, [OP.load, FIELD.firstArgument], ...families, DENY),
    ...when(socketpair, [OP.load, FIELD.secondArgument], [OP.and, SOCKET_TYPE_MASK], ...pairTypes),
    ALLOW,
  ];
  const program: Instruction[] = [[OP.load, FIELD.architecture], ...when(id, ...calls), DENY];
  return Buffer.concat(program.map(encode));
}

function encode([op, operand, skip = 0]: Instruction): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeUInt16LE(op);
  bytes.writeUInt8(skip, 3);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}
