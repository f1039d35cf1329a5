//! A function's body: its blocks, its local names, and what surrounds each instruction.

use rustc_hash::FxHashMap;

use super::attributes::Spelled;
use super::lexer::{Kind, Name, Token};
use super::names::Names;
use super::types::mismatch;
use super::{Definition, Parser};
use crate::error::{Error, Result};
use crate::ir::{Attachment, Block, Body, Entity, Global, Inst, List, Location, Module, Op, Type, Value};
use crate::read::builder::{self, BodyBuilder};

/// What passes from one body to the next.
#[derive(Default)]
pub struct Scratch<'a> {
    pub locals: Names<'a, Local>,
    /// The first use of each name that was not yet defined then.
    early_uses: Vec<Token>,
    /// Where each block stands in the layout, and the instructions of each.
    positions: Vec<Block>,
    contents: Vec<List<Inst>>,
    pub attributes: Spelled,
    /// The intrinsics that were declared for a call, by name and type.
    pub intrinsics: FxHashMap<(Name<'a>, Type), Global>,
}

/// Values and blocks share their names.
#[derive(Clone, Copy)]
pub enum Local {
    Value(Value),
    Block(Block),
    EarlyValue(Inst),
    EarlyBlock(Block),
}

pub struct FunctionParser<'a, 'b> {
    pub parser: &'b mut Parser<'a>,
    pub scratch: &'b mut Scratch<'a>,
    pub builder: BodyBuilder<'b>,
    /// The lowest number that a value or a block may still take. One with no name takes just that.
    pub next_number: u64,
    /// Where the current instruction starts.
    pub offset: u32,
}

pub fn read<'a>(
    parser: &mut Parser<'a>,
    scratch: &mut Scratch<'a>,
    function: Global,
    module: &mut Module,
    body: &mut Body,
) -> Result<()> {
    let definition =
        parser.definitions[function].clone().ok_or_else(|| Error::internal("a function has no body to read"))?;
    let (expected, Definition { part, params }) = (definition.expected_instructions(), definition);
    body.reset(module, function);
    scratch.locals.reset(part.len());
    scratch.early_uses.clear();
    let (offset, mut builder) = (part.start, BodyBuilder::new(module, body));
    builder.reserve(expected);
    parser.tokens.enter(part);
    let mut this = FunctionParser { parser, scratch, builder, next_number: 0, offset };
    this.parameters(params)?;
    this.blocks().map_err(|error| error.at_offset(this.offset as usize))?;
    this.check_early_uses()?;
    this.builder.finish().map_err(|error| error.at_offset(offset as usize))?;
    number_blocks_in_order(body, scratch);
    Ok(())
}

impl<'a> FunctionParser<'a, '_> {
    fn parameters(&mut self, names: List<Option<Token>>) -> Result<()> {
        for index in 0..names.len().min(self.builder.body.params.len()) {
            let (token, param) = (self.parser.params[names][index], self.builder.body.params[index]);
            self.define_value(token, param.into()).map_err(|error| error.at_offset(self.offset as usize))?;
            let source = &mut self.builder.body.source;
            source.offsets[param] = token.map_or(self.offset, |token| token.start);
            if let Some(Name::Text(name)) = token.map(|token| self.parser.tokens.name(token)) {
                source.param_names.push((index as u32, name.into()));
            }
        }
        Ok(())
    }

    fn blocks(&mut self) -> Result<()> {
        self.parser.tokens.expect(b'{')?;
        loop {
            self.begin_block()?;
            self.usual_statements()?;
            while self.builder.in_block() {
                self.statement()?;
                self.usual_statements()?;
            }
            // These directives only keep the order of LLVM's own use lists.
            while self.parser.tokens.eat_word("uselistorder") {
                self.skip_use_list_order()?;
            }
            if self.parser.tokens.eat(b'}') {
                return self.parser.expect_end();
            }
        }
    }

    fn skip_use_list_order(&mut self) -> Result<()> {
        if self.parser.tokens.word() == b"label" {
            self.label()?;
        } else {
            self.typed_value()?;
        }
        self.parser.tokens.expect(b',')?;
        self.parser.tokens.skip_group()
    }

    fn begin_block(&mut self) -> Result<()> {
        let token = self.parser.tokens.take(Kind::Label);
        let name = self.new_name(token)?;
        let slot = self.scratch.locals.slot(name);
        let block = match *slot {
            None => self.builder.body.create_block(),
            Some(Local::EarlyBlock(block)) => block,
            Some(other) => return Err(self.clash(token, other)),
        };
        *slot = Some(Local::Block(block));
        self.builder.begin_block(block);
        Ok(())
    }

    /// An instruction with its name and attachments, or a debug record.
    fn statement(&mut self) -> Result<()> {
        let tokens = &mut self.parser.tokens;
        self.offset = tokens.token.start;
        if tokens.kind() == Kind::Hash {
            return self.debug_record();
        }
        let name = tokens.take(Kind::Local);
        if name.is_some() {
            tokens.expect(b'=')?;
        }
        let first_new = self.builder.body.order.mark();
        match (self.instruction()?.filter(|&value| self.builder.type_of(value) != Type::VOID), name) {
            (Some(value), _) => self.define_value(name, value)?,
            (None, None) => {}
            (None, Some(name)) => {
                let message = format!("{} names an instruction that has no result", self.parser.tokens.quote(name));
                return Err(Error::invalid(message));
            }
        }
        // A cast may have left no instruction, and an `invoke` leaves two.
        let made = self.builder.body.order.since(first_new);
        let location = self.attachments(self.builder.body.order[made].first().copied())?;
        let Body { order, source, .. } = &mut *self.builder.body;
        for &inst in &order[made] {
            source.offsets[inst] = self.offset;
            if location.is_some() {
                source.locations[inst] = location;
            }
        }
        Ok(())
    }

    /// Reads the attachments of `inst`, whose first comma may have been read already. Returns what `!dbg` says.
    pub fn attachments(&mut self, inst: Option<Inst>) -> Result<Option<Location>> {
        let mut location = None;
        while self.parser.tokens.kind() == Kind::MetadataName || self.parser.tokens.eat(b',') {
            let (name, node) = self.parser.attachment(self.builder.module)?;
            if *name == *b"dbg" {
                location = builder::location(self.builder.module, node);
            } else if let Some(inst) = inst.filter(|_| builder::is_kept_attachment(&name)) {
                let name = self.builder.module.metadata.names.intern(&name);
                self.builder.attach(inst, Attachment { name, node });
            }
        }
        Ok(location)
    }

    /// Reads a comma if there is one, and tells whether it is followed by anything but attachments.
    pub fn has_more_operands(&mut self) -> bool {
        let tokens = &mut self.parser.tokens;
        tokens.eat(b',') && tokens.kind() != Kind::MetadataName
    }

    /// The name under which a definition goes.
    fn new_name(&mut self, token: Option<Token>) -> Result<Name<'a>> {
        let number = match token.map(|token| self.parser.tokens.name(token)) {
            Some(Name::Text(text)) if !text.is_empty() => return Ok(Name::Text(text)),
            Some(Name::Number(number)) if u64::from(number) >= self.next_number => number,
            Some(Name::Number(number)) => {
                let message = format!("expected a number of at least {}, found {number}", self.next_number);
                return Err(self.parser.tokens.error_at(token.unwrap_or(self.parser.tokens.token), message));
            }
            _ => u32::try_from(self.next_number).map_err(|_| Error::limit("the number of a value", u32::MAX))?,
        };
        self.next_number = u64::from(number) + 1;
        Ok(Name::Number(number))
    }

    pub fn define_value(&mut self, token: Option<Token>, value: Value) -> Result<()> {
        let name = self.new_name(token)?;
        match self.scratch.locals.slot(name).replace(Local::Value(value)) {
            None => Ok(()),
            Some(Local::EarlyValue(early)) => {
                let (own, used) = (self.builder.type_of(value), self.builder.type_of(early.into()));
                if own != used {
                    let (what, offset) = (self.describe(token), self.builder.body.source.offsets[early]);
                    return Err(mismatch(self.builder.module, &what, own, used).at_offset(offset as usize));
                }
                self.builder.define(early, value)
            }
            Some(other) => Err(self.clash(token, other)),
        }
    }

    /// The name of the latest definition, for a message.
    fn describe(&self, token: Option<Token>) -> String {
        token.map_or_else(
            || format!("`%{}`", self.next_number.saturating_sub(1)),
            |token| self.parser.tokens.quote(token),
        )
    }

    /// The error for a name that is taken by `earlier`.
    #[cold]
    fn clash(&self, token: Option<Token>, earlier: Local) -> Error {
        let fault = match earlier {
            Local::Value(_) | Local::Block(_) => "is defined twice",
            Local::EarlyValue(_) => "is a block, but is used as a value",
            Local::EarlyBlock(_) => "is a value, but is used as a block",
        };
        let message = format!("{} {fault}", self.describe(token));
        self.parser.tokens.error_at(token.unwrap_or(self.parser.tokens.token), message)
    }

    fn check_early_uses(&self) -> Result<()> {
        let tokens = &self.parser.tokens;
        self.scratch.early_uses.iter().try_for_each(|&token| match self.scratch.locals.get(&tokens.name(token)) {
            Some(Local::EarlyValue(_)) => Err(tokens.undefined("value", token)),
            Some(Local::EarlyBlock(_)) => Err(tokens.undefined("block", token)),
            _ => Ok(()),
        })
    }
}

/// Operands.
impl FunctionParser<'_, '_> {
    #[inline]
    pub fn ty(&mut self) -> Result<Type> {
        self.parser.ty(self.builder.module)
    }

    pub fn typed_value(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// `, TYPE VALUE`
    pub fn next_value(&mut self) -> Result<Value> {
        self.parser.tokens.expect(b',')?;
        self.typed_value()
    }

    pub fn value(&mut self, ty: Type) -> Result<Value> {
        match self.parser.tokens.take(Kind::Local) {
            Some(token) => self.local_value(token, ty),
            None => self.parser.constant(self.builder.module, ty).map(Value::from),
        }
    }

    /// To ask again changes nothing more.
    pub fn local_value(&mut self, token: Token, ty: Type) -> Result<Value> {
        let (tokens, name) = (&self.parser.tokens, self.parser.tokens.name(token));
        let value = match self.scratch.locals.get(&name) {
            Some(Local::Value(value)) => value,
            Some(Local::EarlyValue(early)) => early.into(),
            Some(_) => return Err(tokens.error_at(token, format!("{} is a block, not a value", tokens.quote(token)))),
            None => {
                let early = self.builder.forward(ty);
                self.builder.body.source.offsets[early] = token.start;
                self.scratch.early_uses.push(token);
                *self.scratch.locals.slot(name) = Some(Local::EarlyValue(early));
                early.into()
            }
        };
        match self.builder.type_of(value) {
            own if own == ty => Ok(value),
            own => Err(mismatch(self.builder.module, &tokens.quote(token), own, ty).at_offset(token.start as usize)),
        }
    }

    /// `label %name`
    pub fn label(&mut self) -> Result<Block> {
        self.parser.tokens.expect_word("label")?;
        self.block()
    }

    /// `%name`
    pub fn block(&mut self) -> Result<Block> {
        let token = self.parser.tokens.expect_kind(Kind::Local, "a block's name")?;
        self.local_block(token)
    }

    /// To ask again changes nothing more.
    pub fn local_block(&mut self, token: Token) -> Result<Block> {
        let tokens = &self.parser.tokens;
        let local = self.scratch.locals.slot(tokens.name(token)).get_or_insert_with(|| {
            self.scratch.early_uses.push(token);
            Local::EarlyBlock(self.builder.body.create_block())
        });
        match *local {
            Local::Block(block) | Local::EarlyBlock(block) => Ok(block),
            _ => Err(tokens.error_at(token, format!("{} is a value, not a block", tokens.quote(token)))),
        }
    }
}

/// Blocks were made as they were first named. Bitcode makes them in layout order, and no pass may see a difference.
fn number_blocks_in_order(body: &mut Body, scratch: &mut Scratch<'_>) {
    let Scratch { positions, contents, .. } = scratch;
    if body.layout.is_sorted() {
        return;
    }
    positions.clone_from(&body.layout);
    contents.clear();
    for (position, &block) in body.layout.iter().enumerate() {
        positions[block.index()] = Block::new(position);
        contents.push(body.blocks[block]);
    }
    let renumber = |block: Block| positions[block.index()];
    for (position, &insts) in contents.iter().enumerate() {
        body.layout[position] = Block::new(position);
        body.blocks[Block::new(position)] = insts;
        for &inst in &body.order[insts] {
            let Op::Phi(edges) = body.insts[inst].op else { break };
            body.pools.edges[edges].iter_mut().for_each(|edge| edge.block = renumber(edge.block));
        }
        if let Some(&terminator) = body.order[insts].last() {
            body.insts[terminator].op.map_successors(&mut body.pools, renumber);
        }
    }
}
