//! The generated tables, against facts from the specification.

use llspv_spirv::grammar::{Class, OperandKind, Quantifier};
use llspv_spirv::*;

#[test]
fn names_and_aliases_find_their_numbers() {
    assert_eq!((Op::IAdd.0, Op::IAdd.name(), Op::IAdd.to_string()), (128, Some("IAdd"), "OpIAdd".into()));
    assert_eq!(["IAdd", "OpIAdd", "iadd", ""].map(Op::from_name), [Some(Op::IAdd), Some(Op::IAdd), None, None]);
    assert_eq!(Op::from_name("SDotKHR"), Some(Op::SDot));
    assert_eq!(Op::from_name("ControlBarrierArriveINTEL").and_then(Op::name), Some("ControlBarrierArriveEXT"));
    assert_eq!(OpenClStd::from_name("s_abs"), Some(OpenClStd(141)));
    assert_eq!(Dim::from_name("2D"), Some(Dim::Dim2D));
    assert_eq!(Extension::from_name("SPV_KHR_abort"), Some(Extension::SPV_KHR_abort));
    assert_eq!((MemoryAccess::Aligned | MemoryAccess::Volatile).to_string(), "Volatile|Aligned");
    assert_eq!((Capability(99_999).name(), Capability(99_999).to_string()), (None, "99999".into()));
}

#[test]
fn every_name_leads_back_to_its_number() {
    let ops: Vec<Op> = (0..=0xFFFF).map(Op).filter(|op| op.info().is_some()).collect();
    assert!(ops.len() > 800);
    assert!(ops.iter().all(|&op| op.name().and_then(Op::from_name) == Some(op)));
    assert!(Extension::all().iter().all(|&extension| Extension::from_name(extension.name()) == Some(extension)));
}

#[test]
fn operands_and_needs_can_be_queried() {
    let layout = |info: grammar::Info| info.operands().iter().map(|it| (it.kind, it.quantifier)).collect::<Vec<_>>();
    let load = Op::Load.info().unwrap();
    assert_eq!((load.has_result(), load.has_result_type(), load.class()), (true, true, Class::Memory));
    assert_eq!(
        layout(load),
        [(OperandKind::IdRef, Quantifier::One), (OperandKind::MemoryAccess, Quantifier::Optional)]
    );
    let label = Op::Label.info().unwrap();
    assert_eq!((label.has_result(), label.has_result_type()), (true, false));
    assert_eq!(layout(Decoration::Alignment.info().unwrap()), [(OperandKind::LiteralInteger, Quantifier::One)]);
    assert_eq!(layout(OpenClStd::Printf.info().unwrap())[1], (OperandKind::IdRef, Quantifier::Any));
    let no_wrap = OperandKind::Decoration.enumerant_named("NoSignedWrap").unwrap();
    assert_eq!(no_wrap.version(), Some(Version::V1_4));
    assert_eq!(no_wrap.extensions(), [Extension::SPV_KHR_no_integer_wrap_decoration]);
    assert_eq!(Op::LessOrGreater.info().unwrap().last_version(), Some(Version::V1_5));
}
