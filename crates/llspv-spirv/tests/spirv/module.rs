//! Reading, searching and rewriting a module that another tool wrote, and refusing damaged ones.

use llspv_spirv::grammar::OperandKind;
use llspv_spirv::*;

use crate::support::*;

const SAMPLE: &str = r#"
              OpCapability Addresses
              OpCapability Kernel
              OpCapability Int64
              OpCapability Linkage
              OpExtension "SPV_KHR_linkonce_odr"
       %std = OpExtInstImport "OpenCL.std"
              OpMemoryModel Physical64 OpenCL
              OpEntryPoint Kernel %main "main" %dim %total
              OpName %seven "seven"
              OpName %eight "eight"
              OpDecorate %dim BuiltIn WorkDim
              OpDecorate %total Alignment 8
              OpDecorate %total LinkageAttributes "total" Export
      %void = OpTypeVoid
      %uint = OpTypeInt 32 0
     %ulong = OpTypeInt 64 0
     %seven = OpConstant %ulong 7
     %eight = OpConstant %ulong 8
     %input = OpTypePointer Input %uint
    %global = OpTypePointer CrossWorkgroup %ulong
 %signature = OpTypeFunction %void
       %dim = OpVariable %input Input
     %total = OpVariable %global CrossWorkgroup
      %main = OpFunction %void None %signature
     %entry = OpLabel
      %bits = OpExtInst %ulong %std popcount %seven
              OpStore %total %bits Aligned 8
              OpSwitch %bits %exit 4294967296 %exit
      %exit = OpLabel
              OpReturn
              OpFunctionEnd
"#;

fn fault_of(words: Vec<u32>) -> Fault {
    match Module::from_words(words) {
        Err(Error::Damaged { fault, .. }) => fault,
        other => panic!("expected damage, not {other:?}"),
    }
}

#[test]
fn both_byte_orders_come_back_unchanged() {
    let words = assemble(SAMPLE).words().to_vec();
    for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
        let bytes: Vec<u8> = words.iter().copied().flat_map(to_bytes).collect();
        let module = Module::from_bytes(&bytes).unwrap();
        assert_eq!(module.words(), words);
        assert_eq!(module.to_bytes(), bytes);
        assert_eq!(module.rewrite(|instruction, out| out.keep(instruction)).unwrap().to_bytes(), bytes);
    }
}

#[test]
fn things_are_found_by_name() {
    let module = assemble(SAMPLE);
    let [main, total, seven] = ["main", "total", "seven"].map(|name| module.find(name).unwrap());
    assert_eq!(module.find("absent"), None);
    assert_eq!(module.name(total).unwrap(), b"total");
    assert_eq!(module.definition(seven).unwrap().operands(), [7, 0]);
    assert_eq!(module.decorations(total).next(), Some((Decoration::Alignment, &[8][..])));
    assert_eq!((module.function(main).count(), module.function(total).count()), (7, 0));
    let entry = module.entry_points().next().unwrap();
    assert_eq!((entry.model, entry.function, entry.interface.len()), (ExecutionModel::Kernel, main, 2));
    let switch = module.function(main).find(|instruction| instruction.op() == Op::Switch).unwrap();
    let case = module.operands(switch)[2];
    assert_eq!((case.kind, case.words), (OperandKind::LiteralContextDependentNumber, &[0, 1][..]));
}

#[test]
fn a_rewrite_can_replace_insert_and_remove() {
    let module = assemble(SAMPLE);
    let [seven, eight] = ["seven", "eight"].map(|name| module.find(name).unwrap());
    let edited = module.rewrite(|instruction, out| match instruction.op() {
        Op::Name if instruction.id_at(0) == Some(seven) => {}
        Op::Store => {
            let (doubled, value) = (out.id(), instruction.id_at(1).unwrap());
            out.emit(Op::IAdd, module.definition(value).unwrap().result_type(), Some(doubled), [value, value]);
            out.keep_mapped(instruction, |id| if id == value { doubled } else { id });
        }
        _ => out.keep_mapped(instruction, |id| if id == seven { eight } else { id }),
    });
    let edited = edited.unwrap();
    validate(&edited).unwrap();
    assert_eq!((edited.find("seven"), edited.id_bound()), (None, module.id_bound() + 1));
    let text = edited.to_string();
    assert!(text.contains("popcount %eight"), "{text}");
    assert!(text.contains(&format!("OpStore %total %{} Aligned 8", module.id_bound())), "{text}");
}

#[test]
fn a_rewrite_that_breaks_the_module_is_an_error() {
    let module = assemble(SAMPLE);
    let without_constants = module.rewrite(|it, out| _ = (it.op() != Op::Constant).then(|| out.keep(it)));
    assert!(matches!(without_constants, Err(Error::Damaged { fault: Fault::IdUndefined, .. })));
    let with_nul = module.rewrite(|_, out| out.emit(Op::SourceExtension, None, None, Text(b"\0")));
    assert!(matches!(with_nul, Err(Error::Malformed { fault: Fault::NulInString, .. })));
}

#[test]
fn each_kind_of_damage_is_named() {
    let words = assemble(SAMPLE).words().to_vec();
    let with = |index: usize, word| [&words[..index], &[word], &words[index + 1..]].concat();
    let followed_by = |op: Op, rest: &[u32]| [&words[..], &[(rest.len() as u32 + 1) << 16 | op.0], rest].concat();
    assert_eq!(fault_of(with(0, 0x464C_457F)), Fault::NotSpirv);
    assert_eq!(fault_of(with(1, 0x0002_0000)), Fault::UnknownVersion);
    assert_eq!(fault_of(with(3, 2)), Fault::IdOutOfRange);
    assert_eq!(fault_of(with(5, Op::Capability.0)), Fault::ZeroLength);
    assert_eq!(fault_of(with(5, 0xFFFF_0000)), Fault::Truncated);
    assert_eq!(fault_of(followed_by(Op::TypeVoid, &[1])), Fault::IdDefinedTwice);
    assert_eq!(fault_of(followed_by(Op::Name, &[1, 0x4141_4141])), Fault::UnterminatedString);
    assert_eq!(fault_of(followed_by(Op::Decorate, &[1, Decoration::Alignment.0])), Fault::MissingOperand);
    assert_eq!(fault_of(followed_by(Op::Nop, &[1])), Fault::ExtraOperand);
    assert_eq!(fault_of(followed_by(Op::FunctionEnd, &[])), Fault::OutsideFunction);
}

#[test]
fn a_cut_module_is_an_error() {
    let module = assemble(SAMPLE);
    let bytes = module.to_bytes();
    let readable: Vec<Module> = (0..bytes.len()).filter_map(|end| Module::from_bytes(&bytes[..end]).ok()).collect();
    // Cut just after its memory model, the sample is a whole and empty module.
    let last_ops: Vec<Op> = readable.iter().map(|cut| cut.instructions().last().unwrap().op()).collect();
    assert_eq!(last_ops, [Op::MemoryModel]);
}

#[test]
fn no_changed_word_causes_a_panic() {
    let words = assemble(SAMPLE).words().to_vec();
    let (mut read, mut refused) = (0, 0);
    for index in 0..words.len() {
        let flips = (0..32).map(|bit| words[index] ^ 1 << bit);
        for word in flips.chain([0, u32::MAX]) {
            let changed = [&words[..index], &[word], &words[index + 1..]].concat();
            let Ok(module) = Module::from_words(&changed[..]) else {
                refused += 1;
                continue;
            };
            read += 1;
            assert!(module.to_string().lines().count() > module.instructions().count());
            assert_eq!(
                module.rewrite(|instruction, out| out.keep_mapped(instruction, |id| id)).unwrap().words(),
                changed
            );
        }
    }
    assert!(read > 100 && refused > 100, "{read} read, {refused} refused");
}
