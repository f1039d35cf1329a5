//! Versions, extensions, and the limits that a module must keep to.

use std::fmt;

use crate::Capability;
use crate::generated::rows::{EXTENSION_NAMES, EXTENSIONS};

/// A version of SPIR-V.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    minor: u8,
}

#[allow(missing_docs)]
impl Version {
    pub const V1_0: Self = Self { minor: 0 };
    pub const V1_1: Self = Self { minor: 1 };
    pub const V1_2: Self = Self { minor: 2 };
    pub const V1_3: Self = Self { minor: 3 };
    pub const V1_4: Self = Self { minor: 4 };
    pub const V1_5: Self = Self { minor: 5 };
    pub const V1_6: Self = Self { minor: 6 };
}

impl Version {
    /// The newest version that this library knows.
    pub const LATEST: Self = Self::V1_6;

    /// The version with these numbers, if it exists.
    pub fn new(major: u8, minor: u8) -> Option<Self> {
        (major == 1 && minor <= Self::LATEST.minor).then_some(Self { minor })
    }

    /// The version that a module's second word holds, if it exists.
    pub fn from_word(word: u32) -> Option<Self> {
        let [0, major, minor, 0] = word.to_be_bytes() else { return None };
        Self::new(major, minor)
    }

    /// The version as a module's second word holds it.
    pub fn word(self) -> u32 {
        u32::from_be_bytes([0, 1, self.minor, 0])
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An extension that the grammar knows. Extensions sort by name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Extension(pub(crate) u16);

impl Extension {
    /// Every known extension, in order.
    pub fn all() -> &'static [Self] {
        &EXTENSIONS[..EXTENSION_NAMES.len()]
    }

    /// The name, such as `SPV_KHR_expect_assume`.
    pub fn name(self) -> &'static str {
        EXTENSION_NAMES[usize::from(self.0)].text()
    }

    /// The extension that has this name.
    pub fn from_name(name: &str) -> Option<Self> {
        EXTENSION_NAMES.binary_search_by_key(&name, |known| known.text()).ok().map(|index| Self(index as u16))
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Debug for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether a module may use an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Permission {
    Preferred,
    Allowed,
    Forbidden,
}

/// The versions, extensions and capabilities that a module may use. Later calls override earlier ones.
///
/// ```
/// use llspv_spirv::{Capability, Extension, Target, Version};
///
/// let target = Target::new()
///     .max_version(Version::V1_2)
///     .forbid_all_extensions()
///     .allow_extension(Extension::SPV_KHR_expect_assume)
///     .forbid_capability(Capability::Float64);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Target {
    pub(crate) min_version: Version,
    pub(crate) max_version: Version,
    pub(crate) max_id_bound: u32,
    extensions: [Permission; EXTENSION_NAMES.len()],
    /// Whether a capability is allowed, unless it is among the `exceptions`.
    allows_capabilities: bool,
    exceptions: Vec<Capability>,
}

impl Default for Target {
    fn default() -> Self {
        Self::new()
    }
}

impl Target {
    /// A target that allows every version, extension and capability.
    pub fn new() -> Self {
        Self {
            min_version: Version::V1_0,
            max_version: Version::LATEST,
            max_id_bound: 4_194_303,
            extensions: [Permission::Allowed; EXTENSION_NAMES.len()],
            allows_capabilities: true,
            exceptions: Vec::new(),
        }
    }

    /// Gives the module at least this version, whatever it uses.
    pub fn min_version(self, version: Version) -> Self {
        Self { min_version: version, max_version: self.max_version.max(version), ..self }
    }

    /// Gives the module at most this version.
    pub fn max_version(self, version: Version) -> Self {
        Self { min_version: self.min_version.min(version), max_version: version, ..self }
    }

    /// Sets the highest id bound. The default is 4,194,303, which every consumer must accept.
    pub fn max_id_bound(self, bound: u32) -> Self {
        Self { max_id_bound: bound, ..self }
    }

    /// Allows an extension, for features that no allowed version has.
    pub fn allow_extension(self, extension: Extension) -> Self {
        self.permit(extension, Permission::Allowed)
    }

    /// Allows an extension, and uses it rather than a higher version or another extension. Hints may bring it in too.
    pub fn prefer_extension(self, extension: Extension) -> Self {
        self.permit(extension, Permission::Preferred)
    }

    /// Forbids an extension.
    pub fn forbid_extension(self, extension: Extension) -> Self {
        self.permit(extension, Permission::Forbidden)
    }

    /// Forbids every extension.
    pub fn forbid_all_extensions(self) -> Self {
        Self { extensions: [Permission::Forbidden; EXTENSION_NAMES.len()], ..self }
    }

    /// Allows a capability. It still needs its version or extension.
    pub fn allow_capability(self, capability: Capability) -> Self {
        self.set_capability(capability, true)
    }

    /// Forbids a capability, and so all those that imply it.
    pub fn forbid_capability(self, capability: Capability) -> Self {
        self.set_capability(capability, false)
    }

    /// Forbids every capability, as the start of a list of those allowed. The list must name implied ones too.
    pub fn forbid_all_capabilities(self) -> Self {
        Self { allows_capabilities: false, exceptions: Vec::new(), ..self }
    }

    pub(crate) fn permission(&self, extension: Extension) -> Permission {
        self.extensions[usize::from(extension.0)]
    }

    pub(crate) fn allows_capability(&self, capability: Capability) -> bool {
        self.allows_capabilities != self.exceptions.contains(&capability)
    }

    fn permit(mut self, extension: Extension, permission: Permission) -> Self {
        self.extensions[usize::from(extension.0)] = permission;
        self
    }

    fn set_capability(mut self, capability: Capability, allowed: bool) -> Self {
        self.exceptions.retain(|&other| other != capability);
        if allowed != self.allows_capabilities {
            self.exceptions.push(capability);
        }
        self
    }
}
