//! The Vulkan loader, instances, and the validation layer.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};

use ash::ext::debug_utils;
use ash::khr::portability_enumeration;
use ash::prelude::VkResult;
use ash::vk;

use super::loader;
use crate::error::{During, Result, error};
use crate::{Api, DeviceInfo};

/// The newest version whose structures this crate knows. Later features are reached through their extensions.
pub(super) const API_VERSION: u32 = vk::API_VERSION_1_3;
const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

thread_local! {
    /// The layer calls back on the thread whose call is at fault, so parallel launches do not get each other's errors.
    static COMPLAINTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Also fails if the validation layer has objected to this call, or to an earlier one that returns no status.
impl<T> During<T> for VkResult<T> {
    fn during(self, action: &str) -> Result<T> {
        let complaints = COMPLAINTS.take();
        if !complaints.is_empty() {
            return Err(error!(Validation, "Vulkan could not {action}: {}", complaints.join("\n")));
        }
        self.map_err(|status| error!(Driver, "Vulkan could not {action}: {status:?}"))
    }
}

unsafe extern "system" fn complain(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, which lasts for the call.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy().into_owned();
    // Nobody is left to tell once the thread is ending.
    let _ = COMPLAINTS.try_with(|complaints| complaints.borrow_mut().push(message));
    // Keeps the faulty call from the driver, which might crash on it.
    vk::TRUE
}

pub(super) struct Instance {
    pub(super) raw: ash::Instance,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
}

impl Instance {
    pub(super) fn new(validate: bool) -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(API_VERSION);
        let (layers, mut extensions) = ([VALIDATION_LAYER.as_ptr()], Vec::new());
        // By default the layer falls silent after ten messages of a kind, and keeps a cache in the user's home.
        let switches = [c"enable_message_limit", c"check_shaders_caching"].map(switch_off);
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&switches);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validate {
            extensions.push(debug_utils::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut settings);
        }
        // The loader hides a driver such as MoltenVK from a host that does not ask for it.
        if loader_offers(portability_enumeration::NAME)? {
            extensions.push(portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        info = info.enabled_extension_names(&extensions);
        // SAFETY: `info` borrows all that it points to.
        let raw = match unsafe { loader::entry()?.create_instance(&info, None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
                return Err(error!(NoDriver, "there is no Vulkan driver: install your GPU's, or Mesa's lavapipe"));
            }
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => {
                return Err(error!(NoDriver, "the Khronos validation layer is not installed"));
            }
            created => created.during("create an instance")?,
        };
        let mut instance = Self { raw, messenger: None };
        if validate {
            instance.listen()?;
        }
        Ok(instance)
    }

    fn listen(&mut self) -> Result<()> {
        let functions = debug_utils::Instance::new(loader::entry()?, &self.raw);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(complain));
        // SAFETY: the instance has the extension.
        let messenger = unsafe { functions.create_debug_utils_messenger(&info, None) }.during("listen to the layer")?;
        self.messenger = Some((functions, messenger));
        Ok(())
    }

    pub(super) fn physical_devices(&self) -> Result<Vec<vk::PhysicalDevice>> {
        // SAFETY: the instance is alive.
        match unsafe { self.raw.enumerate_physical_devices() } {
            // The loader's answer when no installed driver finds its hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Ok(Vec::new()),
            found => found.during("list the devices"),
        }
    }

    /// Describes a device of this instance, if it has Vulkan 1.1.
    fn describe(&self, index: usize, physical: vk::PhysicalDevice) -> Option<DeviceInfo> {
        // SAFETY: the device is this instance's.
        let properties = unsafe { self.raw.get_physical_device_properties(physical) };
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        if properties.api_version >= vk::API_VERSION_1_2 {
            let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            // SAFETY: as above, and the device's version has the chained structure.
            unsafe { self.raw.get_physical_device_properties2(physical, &mut chain) };
        }
        let text = |name: Option<&CStr>| name.unwrap_or_default().to_string_lossy().into_owned();
        let (name, driver) = (text(properties.device_name_as_c_str().ok()), text(driver.driver_name_as_c_str().ok()));
        let is_cpu = properties.device_type == vk::PhysicalDeviceType::CPU;
        let info = DeviceInfo { api: Api::Vulkan, name, driver, is_cpu, index };
        (properties.api_version >= vk::API_VERSION_1_1).then_some(info)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: a device owns its instance, and is destroyed first.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

fn loader_offers(extension: &CStr) -> Result<bool> {
    // SAFETY: no layer is named.
    let offered = unsafe { loader::entry()?.enumerate_instance_extension_properties(None) }.unwrap_or_default();
    Ok(offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(extension)))
}

fn switch_off(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    let setting = vk::LayerSettingEXT::default().layer_name(VALIDATION_LAYER).setting_name(name);
    let setting = setting.ty(vk::LayerSettingTypeEXT::BOOL32).values(bytemuck::bytes_of(&vk::FALSE));
    vk::LayerSettingEXT { value_count: 1, ..setting }
}

pub(crate) fn devices() -> Result<Vec<DeviceInfo>> {
    let instance = Instance::new(false)?;
    let physical = instance.physical_devices()?;
    Ok(physical.into_iter().enumerate().filter_map(|(index, device)| instance.describe(index, device)).collect())
}
