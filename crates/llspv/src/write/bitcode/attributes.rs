//! Attribute groups, and the lists that put them together.

use rustc_hash::FxHashMap;

use super::Writer;
use crate::ir::{Attribute, AttributeSet};
use crate::read::bitcode::codes::attribute::*;
use crate::read::bitcode::codes::{block_id, form};

/// What a group describes. Parameters count on from the result.
const FUNCTION: u64 = u32::MAX as u64;
const RESULT: u64 = 0;

impl Writer<'_> {
    pub(super) fn attributes(&mut self) {
        let mut groups = FxHashMap::<(u64, &AttributeSet), u64>::default();
        let mut lists: Vec<Vec<u64>> = Vec::new();
        let mut list_ids = FxHashMap::<Vec<u64>, u32>::default();
        let inventory = self.inventory;
        self.stream.begin_block(block_id::ATTRIBUTE_GROUPS);
        for (attributes, list) in self.module.attributes.iter().filter(|entry| inventory.attributes[entry.0]) {
            let sets = [(FUNCTION, &list.function), (RESULT, &list.result)].into_iter().chain((1..).zip(&list.params));
            let mut members = Vec::new();
            for (subject, set) in sets.filter(|entry| entry.1 != AttributeSet::EMPTY) {
                let next = groups.len() as u64 + 1;
                members.push(*groups.entry((subject, set)).or_insert_with(|| self.group(next, subject, set)));
            }
            if !members.is_empty() {
                self.attribute_ids[attributes] = *list_ids.entry(members).or_insert_with_key(|members| {
                    lists.push(members.clone());
                    lists.len() as u32
                });
            }
        }
        self.stream.end_block();

        self.stream.begin_block(block_id::ATTRIBUTE_LISTS);
        lists.iter().for_each(|members| self.stream.record(LIST, members));
        self.stream.end_block();
    }

    /// LLVM still reads the older spellings that our IR has, such as `readnone` on a function.
    fn group(&mut self, id: u64, subject: u64, set: &AttributeSet) -> u64 {
        self.record.extend([id, subject]);
        for &attribute in Attribute::ALL.iter().filter(|&&attribute| set.has(attribute)) {
            match (attribute, set.pointee) {
                (Attribute::ByVal | Attribute::ByRef | Attribute::StructRet, Some(pointee)) => {
                    self.record.extend([form::TYPE, attribute.code(), self.ty(pointee)]);
                }
                _ => self.record.extend([form::FLAG, attribute.code()]),
            }
        }
        if let Some(element) = set.element_type {
            self.record.extend([form::TYPE, ELEMENT_TYPE, self.ty(element)]);
        }
        if let Some(align) = set.align {
            self.record.extend([form::NUMBER, ALIGN, align.bytes()]);
        }
        if let Some(bytes) = set.dereferenceable {
            self.record.extend([form::NUMBER, DEREFERENCEABLE, bytes]);
        }
        for (key, value) in set.strings() {
            self.record.push(form::KEY_AND_VALUE);
            for text in [key, value] {
                self.record.extend(text.iter().map(|&byte| u64::from(byte)).filter(|&byte| byte != 0));
                self.record.push(0);
            }
        }
        self.end_record(GROUP);
        id
    }
}
