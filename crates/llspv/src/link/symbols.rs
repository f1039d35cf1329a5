//! Which definition each name stands for, and what the copies of globals are called.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Rules;
use super::files::{File, Role};
use crate::error::{Error, Result};
use crate::ir::{AddressSpace, Global, GlobalData, GlobalKind, Linkage, Module, SideTable, Type};

/// A global of one input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol {
    pub unit: usize,
    pub global: Global,
}

/// How firmly a definition claims its name. The firmest wins, and among equals the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// A copy for inlining of what is defined elsewhere.
    Copy,
    WeakMember,
    Member,
    Runtime,
    Weak,
    /// A tentative definition, with its size.
    Common(u64),
    Strong,
}

impl Claim {
    fn of(module: &Module, data: &GlobalData, role: Role) -> Self {
        use Linkage::{AvailableExternally, Common, LinkOnce, LinkOnceOdr, Weak, WeakOdr};
        match (data.linkage, role) {
            (AvailableExternally, _) => Self::Copy,
            (_, Role::Runtime) => Self::Runtime,
            (Common | LinkOnce | LinkOnceOdr | Weak | WeakOdr, Role::Member) => Self::WeakMember,
            (_, Role::Member) => Self::Member,
            (Common, _) => Self::Common(module.types.size(data.value_type)),
            (LinkOnce | LinkOnceOdr | Weak | WeakOdr, _) => Self::Weak,
            _ => Self::Strong,
        }
    }
}

#[derive(Clone, Copy)]
struct Definition {
    symbol: Symbol,
    claim: Claim,
}

#[derive(Default)]
pub struct Symbols {
    definitions: FxHashMap<Box<[u8]>, Definition>,
    /// Every name that an input exports or imports, or that a copy has.
    taken: FxHashSet<Box<[u8]>>,
    renamed: u32,
    /// A builtin or an intrinsic has a declaration for each type, since its type differs between versions of LLVM.
    undefined: FxHashMap<(Box<[u8]>, Option<Type>), Global>,
    copies: FxHashMap<Symbol, Global>,
    pub originals: SideTable<Global, Option<Symbol>>,
    /// The copies that are mere placeholders so far.
    pub untyped: Vec<(Symbol, Global)>,
}

/// The name that inputs are linked by. LLVM marks a name that is final with a leading byte 1.
fn link_name(data: &GlobalData) -> Option<&[u8]> {
    let is_linked = !data.linkage.is_local() && !data.name.is_empty() && !super::is_list(data);
    is_linked.then(|| data.name.strip_prefix(b"\x01").unwrap_or(&data.name))
}

impl Symbols {
    /// Adds the last of `files`.
    pub fn add(&mut self, files: &[&File<'_>], module: &Module) -> Result<()> {
        let unit = files.len() - 1;
        for (global, data) in module.globals.iter() {
            let Some(name) = link_name(data) else { continue };
            if data.is_declaration() {
                self.taken.insert(name.into());
                continue;
            }
            let claim = Claim::of(module, data, files[unit].role);
            let new = Definition { symbol: Symbol { unit, global }, claim };
            match self.definitions.entry(name.into()) {
                Entry::Occupied(old) if claim == Claim::Strong && old.get().claim == Claim::Strong => {
                    let (name, first, second) = (data.display_name(), files[old.get().symbol.unit], files[unit]);
                    let message = format!("`{name}` is defined in both {} and {}", first.name, second.name);
                    return Err(Error::invalid(message).in_global(global).placed_among(module));
                }
                Entry::Occupied(mut old) if claim > old.get().claim => *old.get_mut() = new,
                entry => drop(entry.or_insert(new)),
            }
        }
        Ok(())
    }

    pub fn definition(&self, name: &[u8]) -> Option<Symbol> {
        self.definitions.get(name).map(|definition| definition.symbol)
    }

    /// Whether it is a definition that no other takes the place of.
    pub fn prevails(&self, symbol: Symbol, data: &GlobalData) -> bool {
        !data.is_declaration() && link_name(data).is_none_or(|name| self.definition(name) == Some(symbol))
    }

    /// The definition that a use of `symbol` means. `from` is its module.
    pub fn binding(&self, symbol: Symbol, from: &Module) -> Option<Symbol> {
        link_name(&from.globals[symbol.global]).map_or(Some(symbol), |name| self.definition(name))
    }

    /// The global of `to` for a declaration that has no definition. `value_type` is a copy of its type.
    pub fn declaration(
        &mut self,
        to: &mut Module,
        from: &Module,
        symbol: Symbol,
        value_type: Type,
        rules: Rules,
    ) -> Global {
        let data = &from.globals[symbol.global];
        let name = link_name(data).unwrap_or_default();
        let is_overloaded = name.starts_with(b"llvm.") || (rules.is_builtin)(from, symbol.global);
        let key = (name.into(), is_overloaded.then_some(value_type));
        let known = self.undefined.get(&key).copied();
        let copy = known.unwrap_or_else(|| self.copy(to, symbol, data.space));
        *self.undefined.entry(key).or_insert(copy)
    }

    /// The copy of this very global. A new one is a placeholder, with nothing but its address space.
    pub fn copy(&mut self, to: &mut Module, symbol: Symbol, space: AddressSpace) -> Global {
        *self.copies.entry(symbol).or_insert_with(|| {
            let copy = to.globals.push(GlobalData::new(b"", space, Type::VOID, GlobalKind::IFunc));
            self.originals[copy] = Some(symbol);
            self.untyped.push((symbol, copy));
            copy
        })
    }

    /// The name and the linkage of a copy. A local name that is in use gets a number, since runtimes go by names.
    pub fn identity(&mut self, symbol: Symbol, data: &GlobalData) -> (Box<[u8]>, Linkage) {
        let is_shadowed = !data.is_declaration() && !self.prevails(symbol, data);
        if data.name.is_empty() || !(data.linkage.is_local() || is_shadowed) {
            return (data.name.clone(), data.linkage);
        }
        let mut name = data.name.clone();
        while self.definitions.contains_key(&name) || !self.taken.insert(name.clone()) {
            self.renamed += 1;
            name = [&data.name, format!(".{}", self.renamed).as_bytes()].concat().into();
        }
        (name, if is_shadowed { Linkage::Internal } else { data.linkage })
    }
}
