//! Reads debug information back from a module, as text that is the same for all three sets.

use llspv_spirv::{Id, Instruction, Module, Op, ShaderDebugInfo as Debug};

const LVALUE_REFERENCE: u32 = 0x800;
const FORWARD_DECLARATION: u32 = 0x10;

pub struct View {
    module: Module,
    /// Whether numbers are literals, as in `OpenCL.DebugInfo.100`, and not constants.
    has_literals: bool,
    sets: Vec<(u32, String)>,
}

/// An instruction of a debug set, with the operands after its number.
#[derive(Clone, Copy)]
struct Node<'a>(Debug, &'a [u32]);

/// An instruction in a function, with what is in force there.
pub struct Marked<'a> {
    pub instruction: Instruction<'a>,
    /// `file:line`, from `OpLine`.
    pub line: String,
    /// The same from `DebugLine`.
    pub debug_line: String,
    /// The scope, and the calls that it was inlined through.
    pub scope: String,
}

fn text(bytes: Option<Vec<u8>>) -> String {
    String::from_utf8(bytes.unwrap()).unwrap()
}

impl View {
    pub fn new(words: &[u32]) -> Self {
        let module = Module::from_words(words).unwrap();
        let imports = module.instructions().filter(|each| each.op() == Op::ExtInstImport);
        let imports = imports.map(|import| (import.result().unwrap().word(), text(import.text_at(0))));
        let sets: Vec<_> = imports.filter(|import| import.1.contains("DebugInfo")).collect();
        Self { has_literals: sets.iter().any(|set| set.1.starts_with("OpenCL")), sets, module }
    }

    /// The name of the set that the compile unit is in.
    pub fn set(&self) -> Option<&str> {
        let is_unit = |each: &Instruction<'_>| self.debug(*each).is_some_and(|it| it.0 == Debug::DebugCompilationUnit);
        let set = self.module.instructions().find(is_unit)?.operands()[0];
        self.sets.iter().find(|known| known.0 == set).map(|known| known.1.as_str())
    }

    fn debug<'a>(&self, instruction: Instruction<'a>) -> Option<Node<'a>> {
        let operands = instruction.operands();
        let is_debug = instruction.op() == Op::ExtInst && self.sets.iter().any(|set| set.0 == operands[0]);
        is_debug.then(|| Node(Debug(operands[1]), &operands[2..]))
    }

    pub fn is_debug(&self, instruction: Instruction<'_>) -> bool {
        matches!(instruction.op(), Op::Line | Op::NoLine) || self.debug(instruction).is_some()
    }

    fn all(&self, wanted: Debug) -> impl Iterator<Item = &[u32]> {
        self.module.instructions().filter_map(|each| self.debug(each)).filter(move |it| it.0 == wanted).map(|it| it.1)
    }

    fn definition(&self, id: u32) -> Instruction<'_> {
        self.module.definition(Id::new(id).unwrap()).unwrap()
    }

    fn node(&self, id: u32) -> Node<'_> {
        self.debug(self.definition(id)).unwrap()
    }

    fn string(&self, id: u32) -> String {
        text(self.definition(id).text_at(0))
    }

    fn constant(&self, id: u32) -> u32 {
        self.definition(id).operands()[0]
    }

    fn number(&self, word: u32) -> u32 {
        if self.has_literals { word } else { self.constant(word) }
    }

    fn list(&self, ids: &[u32], show: impl Fn(&Self, u32) -> String) -> String {
        ids.iter().map(|&id| show(self, id)).collect::<Vec<_>>().join(", ")
    }

    /// Reads from left to right: `int[3][2]*` points to two arrays of three.
    fn ty(&self, id: u32) -> String {
        let Some(Node(kind, at)) = self.debug(self.definition(id)) else { return "void".into() };
        match kind {
            Debug::DebugTypeBasic | Debug::DebugTypeEnum => self.string(at[0]),
            Debug::DebugTypedef => format!("{}={}", self.string(at[0]), self.ty(at[1])),
            Debug::DebugTypeComposite if self.number(at[8]) & FORWARD_DECLARATION != 0 => {
                format!("declared {}", self.string(at[0]))
            }
            Debug::DebugTypeComposite => self.string(at[0]),
            Debug::DebugTypePointer => {
                let space =
                    [" constant", "", "", "", " local", " global", "", "", " generic"][self.number(at[1]) as usize];
                let sign = if self.number(at[2]) & LVALUE_REFERENCE != 0 { '&' } else { '*' };
                format!("{}{space}{sign}", self.ty(at[0]))
            }
            Debug::DebugTypeQualifier => {
                format!(
                    "{} {}",
                    self.ty(at[0]),
                    ["const", "volatile", "restrict", "atomic"][self.number(at[1]) as usize]
                )
            }
            Debug::DebugTypeArray => {
                format!("{}[{}]", self.ty(at[0]), self.list(&at[1..], |view, id| view.constant(id).to_string()))
            }
            Debug::DebugTypeVector => format!("{}<{}>", self.ty(at[0]), self.number(at[1])),
            Debug::DebugTypeFunction => format!("{}({})", self.ty(at[1]), self.list(&at[2..], Self::ty)),
            Debug::DebugTypePtrToMember => format!("{} {}::*", self.ty(at[0]), self.ty(at[1])),
            other => panic!("{other} is no type"),
        }
    }

    /// The names of a scope and of those around it, each followed by `::`. A block is its line in braces.
    fn path(&self, id: u32) -> String {
        match self.node(id) {
            Node(Debug::DebugCompilationUnit, _) => String::new(),
            Node(Debug::DebugFunction | Debug::DebugTypeComposite, at) => {
                format!("{}{}::", self.path(at[5]), self.string(at[0]))
            }
            Node(Debug::DebugLexicalBlock, [_, line, _, parent]) => {
                format!("{}{{{}}}::", self.path(*parent), self.number(*line))
            }
            Node(Debug::DebugLexicalBlock, at) => format!("{}{}::", self.path(at[3]), self.string(at[4])),
            Node(other, _) => panic!("{other} is no scope"),
        }
    }

    /// `scope::name: type @line` for each function and variable.
    pub fn symbols(&self) -> Vec<String> {
        let kinds = [Debug::DebugFunction, Debug::DebugGlobalVariable, Debug::DebugLocalVariable];
        let show = |at: &[u32]| {
            format!("{}{}: {} @{}", self.path(at[5]), self.string(at[0]), self.ty(at[1]), self.number(at[3]))
        };
        kinds.into_iter().flat_map(|kind| self.all(kind)).map(show).collect()
    }

    /// `scope::name/bits {members}` for each composite and enumeration, and `name<parameters>` for each template.
    pub fn types(&self) -> Vec<String> {
        let composites = self.all(Debug::DebugTypeComposite).map(|at| {
            let members = self.list(&at[9..], Self::member);
            format!("{}{}/{} {{{members}}}", self.path(at[5]), self.string(at[0]), self.constant(at[7]))
        });
        let enumerations = self.all(Debug::DebugTypeEnum).map(|at| {
            let values: Vec<_> =
                at[8..].chunks(2).map(|it| format!("{} = {}", self.string(it[1]), self.constant(it[0]))).collect();
            format!("{}{}/{} {{{}}}", self.path(at[5]), self.string(at[0]), self.constant(at[6]), values.join(", "))
        });
        let parameter = |view: &Self, id| {
            let at = view.node(id).1;
            format!("{}: {} = {}", view.string(at[0]), view.ty(at[1]), view.value(at[2]))
        };
        let templates =
            self.all(Debug::DebugTypeTemplate).map(|at| format!("template<{}>", self.list(&at[1..], parameter)));
        composites.chain(enumerations).chain(templates).collect()
    }

    fn member(&self, id: u32) -> String {
        match self.node(id) {
            Node(Debug::DebugTypeInheritance, at) => format!("base {} +{}", self.ty(at[1]), self.constant(at[2])),
            Node(_, at) => {
                let rest = &at[5 + usize::from(self.has_literals)..];
                let place =
                    rest.get(3).map_or(format!("+{}", self.constant(rest[0])), |&id| format!("= {}", self.value(id)));
                format!("{}: {} {place}", self.string(at[0]), self.ty(at[1]))
            }
        }
    }

    /// A constant's number, or else the name of the instruction.
    fn value(&self, id: u32) -> String {
        match self.definition(id) {
            definition if definition.op() == Op::Constant => self.constant(id).to_string(),
            definition if self.debug(definition).is_some() => "none".into(),
            definition => definition.op().to_string(),
        }
    }

    /// `name in X` for each `DebugDeclare` and global, then `name = X` for each `DebugValue`, with any operations.
    pub fn records(&self) -> Vec<String> {
        let operation = |view: &Self, id| {
            view.node(id).1.iter().map(|&word| view.number(word).to_string()).collect::<Vec<_>>().join(" ")
        };
        let show = |at: &[u32], verb| {
            let (name, operations) = (self.string(self.node(at[0]).1[0]), self.list(self.node(at[2]).1, operation));
            format!("{name} {verb} {} [{operations}]", self.value(at[1]))
        };
        let globals =
            self.all(Debug::DebugGlobalVariable).map(|at| format!("{} in {}", self.string(at[0]), self.value(at[7])));
        let declared = self.all(Debug::DebugDeclare).map(|at| show(at, "in")).chain(globals);
        declared.chain(self.all(Debug::DebugValue).map(|at| show(at, "="))).collect()
    }

    fn scope(&self, scope: u32, inlined_at: Option<&u32>) -> String {
        let outer = inlined_at.map(|&id| {
            let at = self.node(id).1;
            format!(" inlined at {} of {}", self.number(at[0]), self.scope(at[1], at.get(2)))
        });
        self.path(scope).trim_end_matches(':').to_owned() + &outer.unwrap_or_default()
    }

    /// The instructions that have this opcode.
    pub fn marked(&self, op: Op) -> Vec<Marked<'_>> {
        let (mut found, [mut line, mut debug_line, mut scope]) = (Vec::new(), <[String; 3]>::default());
        for instruction in self.module.instructions() {
            let at = instruction.operands();
            match (instruction.op(), self.debug(instruction)) {
                (Op::Label, _) => [line, debug_line, scope] = Default::default(),
                (Op::Line, _) => line = format!("{}:{}", self.string(at[0]), at[1]),
                (Op::NoLine, _) => line.clear(),
                (_, Some(Node(Debug::DebugScope, at))) => scope = self.scope(at[0], at.get(1)),
                (_, Some(Node(Debug::DebugNoLine, _))) => debug_line.clear(),
                (_, Some(Node(Debug::DebugLine, at))) => {
                    debug_line = format!("{}:{}", self.string(self.node(at[0]).1[0]), self.number(at[1]));
                }
                (own, _) if own == op => {
                    found.push(Marked {
                        instruction,
                        line: line.clone(),
                        debug_line: debug_line.clone(),
                        scope: scope.clone(),
                    });
                }
                _ => {}
            }
        }
        found
    }
}

#[track_caller]
pub fn assert_has(all: &[String], wanted: &[impl AsRef<str>]) {
    for each in wanted {
        assert!(all.iter().any(|found| found == each.as_ref()), "`{}` is not among {all:#?}", each.as_ref());
    }
}
