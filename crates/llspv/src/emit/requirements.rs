//! Between the options and the builder: what a module may use, and what to tell a user when it needs more.

use llspv_spirv::{Extension, Fault, Missing, Target, Version};

use crate::error::Error;
use crate::options::{DebugFormat, Extensions, Options, same_extension};

const ALTERA_PREFIX: &str = "SPV_ALTERA_";
const INTEGER_DOT: &str = "SPV_KHR_integer_dot_product";

/// The versions and extensions that `options` allow.
pub fn allowed_by(options: &Options) -> Target {
    let mut target = Target::new();
    let version = |numbers: Option<(u8, u8)>| numbers.and_then(|(major, minor)| Version::new(major, minor));
    if let Some(version) = version(options.min_version).filter(|_| options.target == crate::options::Target::OpenCl) {
        target = target.min_version(version);
    }
    if let Some(version) = version(options.max_version) {
        target = target.max_version(version);
    }
    let extensions = &options.extensions;
    let asks_for_non_semantic = options.keep_auxiliary_data || options.debug_format != DebugFormat::OpenCl100;
    if asks_for_non_semantic && extensions.by_name("SPV_KHR_non_semantic_info").is_none() {
        target = target.prefer_extension(Extension::SPV_KHR_non_semantic_info);
    }
    // A runtime may know an extension by one name alone: the one that its compiler gives, or else the older one.
    let has_spelled_twin =
        |name| Extension::all().iter().any(|twin| same_extension(twin.name(), name) && extensions.spells(twin.name()));
    // By default, all but a few are simply allowed, as they are already.
    let is_default = *extensions == Extensions::default();
    let may_change = |name: &str| !is_default || name.starts_with(ALTERA_PREFIX) || name == INTEGER_DOT;
    for &extension in Extension::all().iter().filter(|extension| may_change(extension.name())) {
        target = match extension.name() {
            name if extensions.spells(name) => target.prefer_extension(extension),
            name if name.starts_with(ALTERA_PREFIX) => target.forbid_extension(extension),
            name if extensions.names(name) && !has_spelled_twin(name) => target.prefer_extension(extension),
            // It spares a module version 1.6, which Mesa's rusticl refuses.
            name @ INTEGER_DOT if extensions.allows(name) => target.prefer_extension(extension),
            name if extensions.allows(name) => continue,
            "SPV_KHR_non_semantic_info" if asks_for_non_semantic => continue,
            _ => target.forbid_extension(extension),
        };
    }
    target
}

/// The builder's error, with the flag that would allow what it needed.
#[cold]
pub fn refusal(error: &llspv_spirv::Error) -> Error {
    let version = |version: Version| format!("`--spirv-max-version={version}`");
    let extension = |extension: Extension| format!("`--spirv-ext=+{}`", extension.name());
    match *error {
        llspv_spirv::Error::Forbidden { missing, .. } => {
            let flag = match missing {
                Missing::Extension(needed) => extension(needed),
                Missing::Version(needed) => version(needed),
                Missing::VersionOrExtension(one, other) => format!("{} or {}", version(one), extension(other)),
                _ => return Error::unsupported(error.to_string()),
            };
            Error::forbidden(format!("{error}; {flag} would allow it"))
        }
        llspv_spirv::Error::TooManyIds { limit, .. } => Error::limit("the number of SPIR-V ids", limit),
        llspv_spirv::Error::OverLimit { quantity, limit, .. } => Error::limit(quantity, limit),
        llspv_spirv::Error::Malformed { op, fault: Fault::TooLong, .. } => {
            Error::limit(&format!("the number of words in an {op}"), llspv_spirv::MAX_INSTRUCTION_WORDS)
        }
        _ => Error::unsupported(error.to_string()),
    }
}
