//! Listing and choosing devices.

use std::fmt;

use llspv_run::{Api, Device, DeviceInfo, OpenOptions};

use crate::call::Call;
use crate::failure::{Failure, Result};

/// OpenCL comes first, so that the library knows whether Vulkan must be kept apart from PoCL.
const APIS: [Api; 2] = [Api::OpenCl, Api::Vulkan];

/// What people call a driver, and what it calls itself.
const NICKNAMES: [(&str, &str); 2] = [("pocl", "portable computing language"), ("lavapipe", "llvmpipe")];

/// A device, with the label by which `--device` chooses it.
#[derive(Clone, PartialEq)]
pub struct Labeled {
    pub label: String,
    pub info: DeviceInfo,
}

impl Labeled {
    pub fn open(&self, call: &Call) -> Result<Device> {
        let options = call.disabled.iter().fold(OpenOptions::default(), OpenOptions::disable);
        Ok(self.info.open_with(&options.validate(call.validate))?)
    }

    fn matches(&self, wanted: &str) -> bool {
        let wanted = wanted.to_lowercase();
        if let Some(api) = named_api(&wanted) {
            return wanted == self.label || wanted == prefix(api) && api == self.info.api;
        }
        let wanted = NICKNAMES.iter().find(|names| names.0 == wanted).map_or(wanted.as_str(), |names| names.1);
        self.info.driver.to_lowercase().contains(wanted) || self.info.name.to_lowercase().contains(wanted)
    }
}

impl fmt::Display for Labeled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}  {} ({})", self.label, self.info.name, self.info.driver)
    }
}

fn prefix(api: Api) -> String {
    api.to_string().to_lowercase()
}

/// Whether `--device` or `--target` asks for this API by name.
pub fn is_asked_for(call: &Call, api: Api) -> bool {
    call.api() == Some(api) || call.devices.iter().any(|wanted| named_api(wanted) == Some(api))
}

/// The API of `vulkan` or `vulkan:1`.
fn named_api(wanted: &str) -> Option<Api> {
    APIS.into_iter().find(|&api| wanted.split(':').next().is_some_and(|name| name.eq_ignore_ascii_case(&prefix(api))))
}

#[derive(Default)]
struct Found {
    devices: Vec<Labeled>,
    /// Why an API has none.
    causes: Vec<String>,
}

impl Found {
    fn search(apis: impl Iterator<Item = Api>) -> Self {
        let mut found = Self::default();
        for api in apis {
            let labeled = |(index, info)| Labeled { label: format!("{}:{index}", prefix(api)), info };
            match llspv_run::devices(api) {
                Ok(devices) => found.devices.extend(devices.into_iter().enumerate().map(labeled)),
                Err(cause) => found.causes.push(cause.to_string()),
            }
        }
        found
    }

    /// A failure that says what there is instead.
    fn lacks(&self, what: &str) -> Failure {
        let devices = self.devices.iter().map(|device| format!("\nnote: there is {device}"));
        let notes: String = devices.chain(self.causes.iter().map(|cause| format!("\nnote: {cause}"))).collect();
        Failure::new(format!("there is no {what}{notes}"))
    }
}

pub fn list() -> Result<String> {
    let found = Found::search(APIS.into_iter());
    if found.devices.is_empty() {
        return Err(found.lacks("device"));
    }
    found.causes.iter().for_each(|cause| crate::note(&format!("note: {cause}")));
    Ok(found.devices.iter().map(|device| format!("{device}\n")).collect())
}

/// One device, or two for a comparison. `only` is the API that the module is for, if that is settled.
pub fn choose(call: &Call, only: Option<Api>) -> Result<Vec<Labeled>> {
    let count = 1 + usize::from(call.compare);
    // A driver takes long to start, so an API that cannot be chosen is not searched.
    let may_choose = |&api: &Api| {
        let may_name = |wanted: &String| named_api(wanted).is_none_or(|named| named == api);
        only.is_none_or(|only| only == api) && (call.devices.len() < count || call.devices.iter().any(may_name))
    };
    let found = Found::search(APIS.into_iter().filter(may_choose));
    let device = only.map_or("device".into(), |api| format!("{api} device, as the module needs,"));

    let mut chosen: Vec<Labeled> = Vec::new();
    for turn in 0..count {
        let wanted = call.devices.get(turn);
        let candidates = found.devices.iter().filter(|it| wanted.map_or(!chosen.contains(it), |name| it.matches(name)));
        // A second device should differ from the first as much as it can.
        let likeness = |it: &Labeled| chosen.first().map(|first| (first == it, first.info.api == it.info.api));
        let Some(best) = candidates.min_by_key(|it| (likeness(it), it.info.is_cpu)) else {
            return Err(found.lacks(&match wanted {
                Some(name) => format!("{device} that matches `{name}`"),
                None if turn == 0 => format!("{device} to run on"),
                None => format!("second {device} to compare with"),
            }));
        };
        chosen.push(best.clone());
    }
    Ok(chosen)
}
