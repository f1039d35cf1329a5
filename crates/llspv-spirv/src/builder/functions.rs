//! Functions: their blocks, their variables, and where each one lands when it ends.

use super::Builder;
use super::limits::LOCAL_VARIABLES;
use super::placement::Section;
use crate::instruction::instructions;
use crate::number::Cases;
use crate::{ExtInst, Fault, FunctionControl, Id, Instruction, Op, Operands, StorageClass};

/// A function whose `OpFunctionEnd` is still to come.
pub(super) struct OpenFunction {
    pub id: Option<Id>,
    /// Where its `OpFunction` is in the code.
    start: usize,
    /// Where the `OpVariable`s end that came first in its entry block, once one has been added.
    top: Option<usize>,
    /// Its other `OpVariable`s, which wait here to be put after those.
    variables: Vec<u32>,
    variable_count: usize,
}

/// The types of values in functions. Few rules ask for one, so the table is filled only when one does.
#[derive(Default)]
pub(super) struct LocalTypes {
    by_id: Vec<Option<Id>>,
    /// How much of the code has been entered.
    scanned: usize,
}

/// # Functions
impl Builder {
    /// Opens a function whose id came from [`id`](Self::id). [`function_end`](Self::function_end) closes it.
    ///
    /// A function with no block is a declaration, and is moved before all definitions. A function may be opened in
    /// the middle of another, which goes on when the inner one ends.
    pub fn function(&mut self, id: Id, return_type: Id, control: FunctionControl, function_type: Id) {
        self.emit(Op::Function, Some(return_type), Some(id), (control, function_type));
    }

    /// Has `edit` give a new control to each function that is defined so far, for a caller who learns of it late.
    ///
    /// ```
    /// # use llspv_spirv::*;
    /// # let mut b = Builder::new(Target::new(), AddressingModel::Physical64, MemoryModel::OpenCL);
    /// # let (helper, void) = (b.id(), b.type_void());
    /// # let signature = b.type_function(void, &[]);
    /// b.function(helper, void, FunctionControl::Const, signature);
    /// # b.block();
    /// # b.effect(Op::Return, ());
    /// b.function_end();
    /// b.edit_function_controls(|id, control| if id == helper { control | FunctionControl::Inline } else { control });
    /// assert!(disassemble(&b.finish()?)?.contains("OpFunction %void Inline|Const"));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn edit_function_controls(&mut self, mut edit: impl FnMut(Id, FunctionControl) -> FunctionControl) {
        for at in 0..self.definitions.len() {
            let (section, start) = self.definitions[at];
            let words = section.map_or(&mut self.code.words, |section| &mut self.sections[section as usize]);
            let Some([_, _, id, control]) = words[start..].first_chunk_mut() else { continue };
            let Some(id) = Id::new(*id) else { continue };
            let edited = edit(id, FunctionControl(*control));
            if std::mem::replace(control, edited.0) != edited.0 {
                self.require(edited);
            }
        }
    }

    /// Starts a block whose label came from [`id`](Self::id).
    #[inline]
    pub fn label(&mut self, label: Id) {
        self.emit_words(Op::Label, [label.word()]);
    }

    /// Starts a block that nothing has branched to yet, and gives its label.
    pub fn block(&mut self) -> Id {
        self.value(Op::Label, None, ())
    }

    /// Adds a variable of type `pointee`: to the entry block if its storage is `Function`, and else to the globals.
    pub fn variable_of(&mut self, pointee: Id, storage_class: StorageClass, initializer: Option<Id>) -> Id {
        let pointer = self.type_pointer(storage_class, pointee);
        self.variable(pointer, storage_class, initializer)
    }

    /// Appends an `OpSwitch` on a value of type `selector_type`. Each case's number is cut or extended to that type.
    pub fn switch(&mut self, selector_type: Id, selector: Id, default: Id, cases: &[(u64, Id)]) {
        let Some(format) = self.number_format(Op::Switch, selector_type) else { return };
        self.effect(Op::Switch, (selector, default, Cases(format, cases)));
    }

    /// Appends an `OpSelect` between scalars, or between vectors by a vector of conditions. Every version has that, and so
    /// the builder is spared a search for the condition's type.
    pub fn select_lanewise(&mut self, result_type: Id, result: Id, condition: Id, choices: [Id; 2]) {
        let [then, otherwise] = choices.map(Id::word);
        let words = [6 << 16 | Op::Select.0, result_type.word(), result.word(), condition.word(), then, otherwise];
        self.code.words.extend_from_slice(&words);
        if self.open_functions.is_empty() {
            self.place_last(Op::Select, words.len());
        }
    }

    /// Appends an `OpExtInst`, and imports its set if no revision of it has been.
    ///
    /// Outside a function it goes after those that have been defined, so that a non-semantic one can name them.
    pub fn ext_inst<I: ExtInst>(&mut self, result_type: Id, instruction: I, operands: impl Operands) -> Id {
        let set = self.import(I::SET);
        self.value(Op::ExtInst, result_type, (set, instruction, operands))
    }

    /// Gets or creates an `OpExtInst` among the globals, as debug information and reflection need.
    pub fn global_ext_inst<I: ExtInst>(&mut self, result_type: Id, instruction: I, operands: impl Operands) -> Id {
        let set = self.import(I::SET);
        self.intern(Op::ExtInst, result_type, (set, instruction, operands))
    }

    pub(super) fn add_to_function(&mut self, instruction: Instruction<'_>) -> Result<(), Fault> {
        let (op, start) = (instruction.op(), self.code.words.len());
        if op != Op::Function && self.open_functions.is_empty() {
            return Err(Fault::OutsideFunction);
        }
        self.code.words.extend_from_slice(instruction.words());
        self.note_in_function(op, start, instruction.result())
    }

    /// Opens or closes a function, if the instruction at `start`, which ends the code, does.
    pub(super) fn note_in_function(&mut self, op: Op, start: usize, result: Option<Id>) -> Result<(), Fault> {
        if op == Op::Function {
            self.functions.extend(result);
            self.open_functions.push(OpenFunction {
                id: result,
                start,
                top: None,
                variables: Vec::new(),
                variable_count: 0,
            });
        }
        match self.open_functions.pop_if(|_| op == Op::FunctionEnd) {
            Some(function) => self.close(function),
            None => Ok(()),
        }
    }

    /// Moves the variable at `start`, which ends the code, to those of the open function, unless it is in its place.
    pub(super) fn move_local_variable(&mut self, start: usize) {
        let code = &mut self.code.words;
        let Some(function) = self.open_functions.last_mut() else { return code.truncate(start) };
        if function.variable_count == 0 {
            function.top = after_first_label(code, function.start);
        }
        if function.top == Some(start) {
            function.top = Some(code.len());
        } else {
            function.variables.extend(code.drain(start..));
        }
        function.variable_count += 1;
        let count = function.variable_count;
        self.check_limit(count, LOCAL_VARIABLES);
    }

    pub(super) fn add_local_variable(&mut self, instruction: Instruction<'_>) -> Result<(), Fault> {
        if self.open_functions.is_empty() {
            return Err(Fault::OutsideFunction);
        }
        let start = self.code.words.len();
        self.code.words.extend_from_slice(instruction.words());
        self.move_local_variable(start);
        Ok(())
    }

    fn close(&mut self, OpenFunction { start, top, variables, .. }: OpenFunction) -> Result<(), Fault> {
        self.local_types.scanned = self.local_types.scanned.min(start);
        let section = match top.or_else(|| after_first_label(&self.code.words, start)) {
            Some(top) => {
                insert_words(&mut self.code.words, top, &variables);
                if self.open_functions.is_empty() {
                    self.definitions.push((None, start));
                    return Ok(());
                }
                self.definitions.push((Some(Section::InnerFunctions), self.section(Section::InnerFunctions).len()));
                Section::InnerFunctions
            }
            None if variables.is_empty() => Section::Declarations,
            None => return Err(Fault::NoEntryBlock),
        };
        self.sections[section as usize].extend(self.code.words.drain(start..));
        Ok(())
    }

    /// The type of a value that has been defined, unless it is a function's variable.
    pub(super) fn type_of(&mut self, value: Id) -> Option<Id> {
        if let Some(definition) = self.definition(value) {
            return definition.result_type();
        }
        let table = &mut self.local_types;
        table.by_id.resize(self.next_id.get() as usize, None);
        // Only the open functions can define a value that is used now.
        let start = table.scanned.max(self.open_functions.first()?.start);
        for instruction in instructions(&self.code.words[start..]) {
            if let &[_, ty, id, ..] = instruction.words()
                && instruction.op().info().is_some_and(|info| info.has_result_type())
                && let Some(slot) = table.by_id.get_mut(id as usize)
            {
                *slot = Id::new(ty);
            }
        }
        table.scanned = self.code.words.len();
        *table.by_id.get(value.word() as usize)?
    }
}

/// Where the first block goes on after its label, in the function at `start`.
fn after_first_label(code: &[u32], start: usize) -> Option<usize> {
    let mut end = start;
    instructions(&code[start..]).find_map(|instruction| {
        end += instruction.words().len();
        (instruction.op() == Op::Label).then_some(end)
    })
}

/// Inserts `new` at index `at`, moving what follows only once.
pub(super) fn insert_words(words: &mut Vec<u32>, at: usize, new: &[u32]) {
    if !new.is_empty() {
        let end = words.len();
        words.extend_from_slice(new);
        words.copy_within(at..end, at + new.len());
        words[at..at + new.len()].copy_from_slice(new);
    }
}
