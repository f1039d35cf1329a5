//! Facts about a body or a whole program. An analysis changes nothing.

mod call_graph;
mod control;
mod cooperation;
mod uniformity;

pub use self::call_graph::CallGraph;
pub use self::control::Control;
pub use self::cooperation::{Cooperation, Group, Spread};
pub use self::uniformity::Uniformity;
