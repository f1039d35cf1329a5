//! The resources of a module, and where each is bound.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Error, Result};
use crate::front::hlsl::resources::Kind;
use crate::ir::Global;
use crate::shader::builtins::Distinct;

#[derive(Default)]
pub struct Declared {
    /// By their numbers.
    pub resources: Vec<Resource>,
    /// The numbers of the buffers that are used, push constants too. Each one's place here is its region of memory.
    pub buffers: Distinct<u32>,
    numbers: FxHashMap<(Identity, Box<[u8]>), u32>,
    /// The push constants of each entry point that has any.
    pushed: FxHashMap<Global, u32>,
}

/// Declarations that agree in all this, and in their names, are one resource.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Identity {
    pub kind: Kind,
    pub set: u32,
    pub place: Place,
    pub count: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Binding(u32),
    /// Its turn among the resources that take the lowest free binding.
    Order(u32),
}

pub struct Resource {
    pub name: Box<[u8]>,
    pub kind: Kind,
    pub set: u32,
    /// Set once all entry points are lowered.
    pub binding: u32,
    /// How many descriptors it has, or 0 if the host decides.
    pub count: u32,
    /// Whether the invocations of a draw or a work-group may index it differently.
    pub is_non_uniform: bool,
    /// What an image's decorations follow. Those of a buffer follow the accesses that `memory` finds.
    pub is_read: bool,
    pub is_written: bool,
    pub is_coherent: bool,
    pub(super) is_used: bool,
    /// The buffer that a counter belongs to.
    pub(super) owner: Option<u32>,
    place: Place,
}

impl Resource {
    pub fn is_array(&self) -> bool {
        self.count != 1
    }
}

impl Declared {
    /// Gives the resource's number.
    pub(super) fn declare(&mut self, identity: Identity, name: &[u8], owner: Option<u32>) -> u32 {
        let Identity { kind, set, place, count } = identity;
        *self.numbers.entry((identity, name.into())).or_insert_with(|| {
            self.resources.push(Resource {
                name: name.into(),
                kind,
                set,
                binding: 0,
                count,
                is_non_uniform: false,
                is_read: false,
                is_written: false,
                is_coherent: false,
                is_used: false,
                owner,
                place,
            });
            self.resources.len() as u32 - 1
        })
    }

    pub(super) fn declare_pushed(&mut self, entry_point: Global, name: &[u8]) -> Result<u32> {
        let identity = Identity { kind: Kind::Pushed, set: 0, place: Place::Binding(0), count: 1 };
        let number = self.declare(identity, name, None);
        match self.pushed.insert(entry_point, number) {
            Some(_) => Err(Error::invalid("an entry point can have only one block of push constants")),
            None => Ok(number),
        }
    }

    /// Notes that an entry point uses the resource. A counter's buffer counts as used too.
    pub(super) fn used(&mut self, number: u32) -> &mut Resource {
        if let Some(owner) = self.resources[number as usize].owner {
            self.resources[owner as usize].is_used = true;
        }
        let resource = &mut self.resources[number as usize];
        resource.is_used = true;
        resource
    }

    pub fn buffer(&self, region: u8) -> (u32, &Resource) {
        let number = self.buffers.items[usize::from(region)];
        (number, &self.resources[number as usize])
    }

    /// Empty if there are no push constants.
    pub fn pushed_name(&self, entry_point: Global) -> &[u8] {
        self.pushed.get(&entry_point).map_or(&[], |&number| &self.resources[number as usize].name)
    }

    /// In their order, the resources with no binding take the lowest of their set that is free. One that is not used takes
    /// none, and keeps none from the others.
    pub(super) fn bind_implicitly(&mut self) {
        let mut taken = FxHashSet::default();
        let mut waiting = Vec::new();
        for resource in self.resources.iter_mut().filter(|resource| resource.is_used && resource.kind != Kind::Pushed) {
            match resource.place {
                Place::Binding(binding) => {
                    resource.binding = binding;
                    taken.insert((resource.set, binding));
                }
                Place::Order(order) => waiting.push((order, resource)),
            }
        }
        waiting.sort_by_key(|(order, resource)| (resource.set, *order));
        for set in waiting.chunk_by_mut(|one, other| one.1.set == other.1.set) {
            let mut next = 0;
            for (_, resource) in set {
                while taken.contains(&(resource.set, next)) {
                    next += 1;
                }
                resource.binding = next;
                next += 1;
            }
        }
    }
}
