//! The hook events of both clients, in the shapes that the clients were seen to send.

mod answers;
mod authority;
mod gate;
mod results;
mod session;
mod tokens;
