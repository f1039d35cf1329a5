//! Opens the Vulkan loader, which then stays loaded for good.

use std::env;
use std::sync::OnceLock;

use crate::error::{Result, error};

pub(super) fn entry() -> Result<&'static ash::Entry> {
    static ENTRY: OnceLock<Result<ash::Entry>> = OnceLock::new();
    let entry = ENTRY.get_or_init(|| {
        open().map_err(|cause| {
            error!(NoDriver, "the Vulkan loader is missing: install it, or name it in VULKAN_DYLIB_PATH ({cause})")
        })
    });
    prepare_thread();
    entry.as_ref().map_err(Clone::clone)
}

fn open() -> std::result::Result<ash::Entry, String> {
    let path = env::var_os("VULKAN_DYLIB_PATH");
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if env::var_os("LLSPV_ISOLATE_VULKAN").map_or_else(crate::opencl::has_found_pocl, |value| value == "1") {
        return isolated::open(path.as_deref().unwrap_or("libvulkan.so.1".as_ref()));
    }
    // SAFETY: the library is the system's Vulkan loader, or one that the user vouches for.
    let entry = unsafe { path.map_or_else(|| ash::Entry::load(), |path| ash::Entry::load_from(path)) };
    entry.map_err(|cause| cause.to_string())
}

/// Readies the calling thread for calls into Vulkan.
pub(super) fn prepare_thread() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    isolated::prepare_thread();
}

/// Loads Vulkan into a linker namespace of its own.
///
/// PoCL and Mesa each bring an LLVM. If the two differ in version and GCC built them, they crash each other, whichever
/// comes first: within a namespace, the dynamic linker merges their template statics by name.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod isolated {
    use std::ffi::{CStr, CString, OsStr, c_void};
    use std::mem::transmute;
    use std::os::unix::ffi::OsStrExt;
    use std::sync::OnceLock;

    use ash::vk::PFN_vkGetInstanceProcAddr;

    type UseLocale = unsafe extern "C" fn(libc::locale_t) -> libc::locale_t;

    const LC_GLOBAL_LOCALE: libc::locale_t = std::ptr::without_provenance_mut(usize::MAX);

    /// `uselocale` of the namespace's own C library.
    static USE_LOCALE: OnceLock<UseLocale> = OnceLock::new();

    pub(super) fn open(path: &OsStr) -> Result<ash::Entry, String> {
        let path = CString::new(path.as_bytes()).map_err(|cause| cause.to_string())?;
        // SAFETY: the library is a Vulkan loader that links the C library, so these symbols have these types.
        unsafe {
            let library = found(libc::dlmopen(libc::LM_ID_NEWLM, path.as_ptr(), libc::RTLD_NOW))?;
            let symbol = |name: &CStr| found(libc::dlsym(library, name.as_ptr()));
            let use_locale = transmute::<*mut c_void, UseLocale>(symbol(c"uselocale")?);
            USE_LOCALE.get_or_init(|| use_locale);
            let lookup = transmute::<*mut c_void, PFN_vkGetInstanceProcAddr>(symbol(c"vkGetInstanceProcAddr")?);
            Ok(ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr: lookup }))
        }
    }

    fn found(result: *mut c_void) -> Result<*mut c_void, String> {
        if !result.is_null() {
            return Ok(result);
        }
        // SAFETY: the call that has just failed on this thread left a message.
        Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into_owned())
    }

    /// The namespace's C library has character tables only for the threads that it started. This gives it the caller's.
    pub(super) fn prepare_thread() {
        if let Some(use_locale) = USE_LOCALE.get() {
            // SAFETY: the global locale is always valid.
            unsafe { use_locale(LC_GLOBAL_LOCALE) };
        }
    }
}
