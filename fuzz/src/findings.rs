//! What becomes of a finding. It ends the run, unless `LLSPV_FINDINGS` names a folder: then the shortest input of each
//! kind is kept there beside its message, and the run goes on.

use std::cell::Cell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, panic};

thread_local!(static LAST_PANIC: Cell<String> = Cell::default());

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let folder = PathBuf::from(env::var_os("LLSPV_FINDINGS")?);
    fs::create_dir_all(&folder).expect("the folder for findings can be made");
    panic::set_hook(Box::new(|panic| LAST_PANIC.set(panic.to_string())));
    Some(folder)
});

/// `llspv::compile` catches panics, but a hook sees them first: libFuzzer's, which aborts, or else ours.
pub fn prepare() {
    LazyLock::force(&FOLDER);
}

pub fn report(input: &[u8], message: &str) {
    let Some(folder) = &*FOLDER else { panic!("{message}") };
    let message = LAST_PANIC.take() + message;
    let path = folder.join(format!("{:016x}", kind(&message)));
    if fs::metadata(&path).is_ok_and(|known| known.len() <= input.len() as u64) {
        return;
    }
    fs::write(&path, input).and_then(|()| fs::write(path.with_extension("txt"), message)).expect("it can be saved");
}

/// The same for messages whose first lines differ only in names and numbers.
fn kind(message: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    let words = message.lines().next().unwrap_or_default().split(' ');
    let is_fixed = |word: &&str| word.contains(".rs:") || word.bytes().all(|byte| byte.is_ascii_alphabetic());
    words.filter(is_fixed).for_each(|word| word.hash(&mut hasher));
    hasher.finish()
}
