//! What bad text is told, and where.

use super::{FORMS, INSTRUCTIONS, OLD, WITH_DEBUG_INFO, code};
use crate::error::{ErrorKind, Result};
use crate::ir::{Body, Cfg, Verifier};
use crate::limits;
use crate::read::Input;

/// Checks each text's message, and that it points to where the text has a `▸`.
#[track_caller]
fn assert_errors(wrap: impl Fn(&str) -> String, cases: &[(&str, &str)]) {
    for (text, message) in cases {
        let text = wrap(text);
        let error = code(&text.replace('▸', "")).expect_err(&text);
        assert_eq!((error.message(), error.offset()), (*message, text.find('▸')), "{text}");
    }
}

#[test]
fn faults_of_a_module_are_named_and_placed() {
    let entity = "expected a top-level entity, such as `define` or `@name =`, found `defin`";
    #[rustfmt::skip]
    assert_errors(str::to_owned, &[
        ("▸defin void @f()", entity),
        ("@g = global i8 1 @f = global i8 ▸@h = global i8 1", "expected a value of type `i8`, found `@h`"),
        ("@g = global ▸", "expected a type, found the end of the input"),
        ("@g = ▸glob i8 0", "expected `global`, `constant` or `alias`, found `glob`"),
        ("@g = global i8 0 ▸@g = global i8 0", "`@g` is defined twice"),
        ("@g = global ▸void undef", "a variable cannot have type `void`"),
        ("@g = global ptr ▸@h", "the global `@h` is not defined"),
        ("@g = global ptr ▸@h @h = addrspace(1) global i8 0", "`@h` has type `ptr addrspace(1)`, but is used as `ptr`"),
        ("@g = global ▸%T undef", "the type `%T` is not defined"),
        ("▸%A = type { %B } %B = type { [1 x %A] }", "the type `%A` contains itself"),
        ("@g = global ▸<0 x i8> undef", "a vector type has no elements"),
        ("@g = global float ▸1", "expected a value of type `float`, found `1`"),
        ("@g = global i32 ▸1.0", "expected a value of type `i32`, found `1.0`"),
        ("@g = global half ▸0xH10000", "expected a value of type `half`, found `0xH10000`"),
        ("@g = global [2 x i8] ▸[i8 1]", "expected 2 members for `[2 x i8]`, found 1"),
        ("@g = global { i8 } ▸{ i16 1 }", "member 0 has type `i16`, but is used as `i8`"),
        ("@g = global { i8 } ▸<{ i8 1 }>", "this is not how a `{ i8 }` is written"),
        ("@g = global [2 x i8] ▸c\"abc\"", "the string has type `[3 x i8]`, but is used as `[2 x i8]`"),
        ("@g = global i8 ▸add (i16 1, i16 1)", "the expression has type `i16`, but is used as `i8`"),
        ("@g = global i8 ▸add (i8 1)", "the expression has the wrong number of operands"),
        ("@g = global i8 0, align ▸3", "expected an alignment that is a power of two, found `3`"),
        ("source_filename = ▸\"a", "expected a string, found a string that is never closed"),
        ("target datalayout = ▸\"i8:3\"", "the data layout has a malformed item `i8:3`"),
        ("define ▸spir_kernal void @f() { ret void }", "expected `spir_func` or `spir_kernel`, found `spir_kernal`"),
        ("define void @f() ▸{ ret void", "`{` is never closed"),
        ("declare void @f(i8 ▸1)", "expected `,` or `)`, found `1`"),
        ("!0 = !{▸!1}", "the metadata node `!1` is not defined"),
        ("!0 = !DIFile(▸\"a\")", "expected a field, such as `line:`, found `\"a\"`"),
    ]);
}

#[test]
fn faults_of_a_body_are_named_and_placed() {
    #[rustfmt::skip]
    assert_errors(|body| format!("define void @f(i32 %a) {{\n{body}\n}}"), &[
        ("▸frob i32 %a", "expected an instruction, found `frob`"),
        ("call void @f(i32 1)\n▸frob i32 %a", "expected an instruction, found `frob`"),
        ("%b = add i32 %a ▸1", "expected `,`, found `1`"),
        ("%b = add i32 %a, ▸\u{1}", "expected a value of type `i32`, found the byte 0x01"),
        ("%b = icmp ▸less i32 %a, 1", "expected a predicate, such as `eq`, found `less`"),
        ("%b = add i64 ▸%a, 1", "`%a` has type `i32`, but is used as `i64`"),
        ("%b = add i64 ▸%c, 1 %c = add i32 1, 1", "`%c` has type `i32`, but is used as `i64`"),
        ("%b = add i32 %a, ▸%c ret void", "the value `%c` is not defined"),
        ("br label ▸%next", "the block `%next` is not defined"),
        ("call void ▸@g()", "the function `@g` is not defined"),
        ("▸%a = add i32 1, 1", "`%a` is defined twice"),
        ("%5 = add i32 1, 1 ▸%5 = add i32 1, 1", "expected a number of at least 6, found 5"),
        ("br label ▸%a", "`%a` is a value, not a block"),
        ("b: ret i32 ▸%b", "`%b` is a block, not a value"),
        ("br label %b c: ▸%b = add i32 1, 1", "`%b` is a value, but is used as a block"),
        ("▸%b = store i32 1, ptr null", "`%b` names an instruction that has no result"),
        ("▸%b = extractvalue { i8 } undef, 1", "the indices do not lead to a member of the aggregate"),
        ("ret void, ▸align 1", "expected an attachment, such as `!dbg`, found `align`"),
    ]);
}

#[test]
fn nesting_is_refused_just_past_its_limit() {
    let nest = |start: &str, open: &str, core: &str, close: &str, depth: u32| {
        code(&format!("{start}{}{core}{}", open.repeat(depth as usize), close.repeat(depth as usize)))
    };
    // A test's thread has the 2 MB of stack that a caller's has.
    for (start, open, core, close, most) in [
        ("%T = type ", "[1 x ", "half", "]", limits::TYPE_DEPTH),
        ("%T = type ", "void (", "half", ")*", limits::TEXT_DEPTH),
        ("%T = type ", "target(\"a\", ", "half", ")", limits::TYPE_DEPTH),
        ("!0 = ", "!{", "null", "}", limits::TEXT_DEPTH + 1),
        ("!0 = ", "!DILocation(inlinedAt: ", "null", ")", limits::TEXT_DEPTH + 1),
    ] {
        nest(start, open, core, close, most).unwrap();
        for depth in [most + 1, 50_000] {
            assert_eq!(nest(start, open, core, close, depth).unwrap_err().kind(), ErrorKind::Limit, "{open}");
        }
    }
}

fn read_and_verify(text: &[u8]) -> Result<()> {
    let input = Input::new(text)?;
    let (mut module, mut bodies) = input.open(WITH_DEBUG_INFO)?;
    let mut verifier = Verifier::default();
    verifier.module(&module).map_err(|error| error.placed_among(&module))?;
    for function in module.globals.keys() {
        if module.globals[function].function().is_some_and(|function| function.has_body) {
            let mut body = Body::default();
            let read = bodies.read(function, &mut module, &mut body);
            let verified = read.and_then(|()| verifier.body(&module, &body, &mut Cfg::default()));
            verified.map_err(|error| error.in_global(function).placed_in(&module, &body))?;
        }
    }
    Ok(())
}

#[test]
fn damage_never_panics() {
    const TRIALS: usize = 600;
    let mut state = 0x2545_f491_4f6c_dd1d_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    for text in [FORMS, INSTRUCTIONS, OLD] {
        read_and_verify(text.as_bytes()).unwrap();
        let pieces: Vec<&[u8]> = text.as_bytes().split_inclusive(|byte| b" ,()\n".contains(byte)).collect();
        let mut refused = 0;
        for _ in 0..TRIALS {
            let (mut damaged, at, byte) = (pieces.clone(), below(pieces.len()), [below(256) as u8]);
            match below(6) {
                0 => damaged.truncate(at),
                1 => damaged[at] = &pieces[at][..below(pieces[at].len())],
                2 => damaged.insert(at, &byte),
                3 => damaged[at] = b"18446744073709551615 ",
                _ => damaged[at] = pieces[below(pieces.len())],
            }
            let damaged = damaged.concat();
            if let Err(error) = read_and_verify(&damaged) {
                assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
                assert!(error.offset().is_none_or(|offset| offset <= damaged.len()), "{error}");
                refused += 1;
            }
        }
        assert!((TRIALS / 2..TRIALS).contains(&refused), "{refused} of {TRIALS} were refused");
    }
}
