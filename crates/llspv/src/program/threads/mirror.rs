//! How a body gets from a helper's module into the lead's.
//!
//! The helper is forever adding to its module, so the lead cannot read that. It reads an image, in which everything has the
//! same number, and which the helper brings up to date after each body. The lead copies what is new there into its own
//! module, and notes the numbers that it gets. With those, either thread can renumber the body.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use crate::error::{Error, Result};
use crate::ir::import::{Copies, Importer};
use crate::ir::renumber::{Renumbering, renumber};
use crate::ir::{Attributes, Body, Const, Entity, Metadata, Module, Table, Type};

#[derive(Default)]
pub struct Mirror {
    /// Empty until the helper begins.
    image: Mutex<Option<Image>>,
    numbers: RwLock<Numbers>,
    /// The [`Extent`] of the image, and that of the numbers.
    shown: AtomicUsize,
    copied: AtomicUsize,
}

/// The sum of the lengths of a module's tables. They only grow, so it tells one state of the module from another.
pub type Extent = usize;

struct Image {
    module: Module,
    to_lead: Copies,
}

/// The lead's number for each of the helper's.
#[derive(Default)]
struct Numbers {
    types: Table<Type, Type>,
    constants: Table<Const, Const>,
    attributes: Table<Attributes, Attributes>,
    nodes: Table<Metadata, Metadata>,
}

impl Mirror {
    /// Adds to `lead` what the image has gained.
    pub fn copy_news(&self, lead: &mut Module) {
        if self.has_numbers_for(self.shown.load(Ordering::Acquire)) {
            return;
        }
        let Some(Image { module, to_lead }) = &mut *self.lock() else { return };
        let Numbers { types, constants, attributes, nodes } =
            &mut *self.numbers.write().unwrap_or_else(PoisonError::into_inner);
        let mut importer = Importer { from: module, to: lead, copies: to_lead, resolve: &mut |_, global, _| global };
        types.fill_to(module.types.len(), |ty| importer.ty(ty));
        nodes.fill_to(module.metadata.nodes.len(), |node| importer.node(node));
        constants.fill_to(module.constants.len(), |constant| importer.constant(constant));
        attributes.fill_to(module.attributes.len(), |list| importer.attributes(list));
        importer.fill_nodes();
        self.copied.store(extent(module), Ordering::Release);
    }

    pub fn has_numbers_for(&self, extent: Extent) -> bool {
        self.copied.load(Ordering::Acquire) >= extent
    }

    /// Needs: there are numbers for the extent that the helper's module had after `body`.
    pub fn renumber(&self, body: &mut Body) {
        renumber(body, &mut &*self.numbers.read().unwrap_or_else(PoisonError::into_inner));
    }

    /// What is left to do for a body that is renumbered.
    pub fn rename_attachments(&self, body: &mut Body, lead: &mut Module) {
        if !body.source.attachments.is_empty()
            && let Some(image) = &*self.lock()
        {
            rename_attachments(body, &image.module, lead);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Image>> {
        self.image.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Renumbering for &Numbers {
    fn ty(&mut self, ty: Type) -> Type {
        self.types[ty]
    }

    fn constant(&mut self, constant: Const) -> Const {
        self.constants[constant]
    }

    fn attributes(&mut self, attributes: Attributes) -> Attributes {
        self.attributes[attributes]
    }

    fn node(&mut self, node: Metadata) -> Metadata {
        self.nodes[node]
    }
}

/// The helper's side of a mirror.
pub struct Tracer<'a> {
    mirror: &'a Mirror,
    to_image: Copies,
    shown: Extent,
}

impl<'a> Tracer<'a> {
    /// Needs: the lead's module has all that `module` has now, under the same numbers.
    pub fn new(module: &Module, mirror: &'a Mirror) -> Self {
        let shown = extent(module);
        *mirror.lock() = Some(Image { module: module.clone(), to_lead: Copies::between_twins(module) });
        mirror.shown.store(shown, Ordering::Release);
        Self { mirror, to_image: Copies::between_twins(module), shown }
    }

    /// Adds what `module` has gained with `body`. Parts come before their wholes, so each copy gets its original's number.
    pub fn catch_up(&mut self, module: &Module, body: &mut Body) -> Result<Extent> {
        if self.shown == extent(module) && body.source.attachments.is_empty() {
            return Ok(self.shown);
        }
        let Some(Image { module: image, .. }) = &mut *self.mirror.lock() else { return Ok(self.shown) };
        rename_attachments(body, module, image);
        for attributes in (image.attributes.len()..module.attributes.len()).map(Attributes::new) {
            image.attributes.push(module.attributes[attributes].clone());
        }
        let mut nodes = (image.metadata.nodes.len()..module.metadata.nodes.len()).map(Metadata::new);
        let mut types = (image.types.len()..module.types.len()).map(Type::new);
        let mut constants = (image.constants.len()..module.constants.len()).map(Const::new);
        let copies = &mut self.to_image;
        let mut importer = Importer { from: module, to: image, copies, resolve: &mut |_, global, _| global };
        let is_exact = nodes.all(|node| importer.node(node) == node)
            && types.all(|ty| importer.ty(ty) == ty)
            && constants.all(|constant| importer.constant(constant) == constant);
        importer.fill_nodes();
        if !is_exact {
            return Err(Error::internal("a constant has another form once it is copied"));
        }
        self.shown = extent(module);
        self.mirror.shown.store(self.shown, Ordering::Release);
        Ok(self.shown)
    }
}

fn extent(module: &Module) -> Extent {
    module.types.len() + module.constants.len() + module.attributes.len() + module.metadata.nodes.len()
}

fn rename_attachments(body: &mut Body, from: &Module, to: &mut Module) {
    for (_, attachment) in &mut body.source.attachments {
        attachment.name = to.metadata.names.intern(&from.metadata.names[attachment.name]);
    }
}
