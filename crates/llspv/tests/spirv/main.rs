//! SPIR-V as input: what its instructions compute on each target, what is kept of a module, and what is refused.

mod damage;
mod forms;
mod kernel;
mod refusals;
mod specialization;
mod values;
