//! One command buffer, recorded once and run once, with a clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use ash::vk::{self, AccessFlags, PipelineStageFlags as Stage};

use super::device::{Device, Owned};
use crate::error::{During, Result};

pub(super) struct Commands {
    pub(super) raw: vk::CommandBuffer,
    pub(super) device: Arc<Device>,
    /// A start and an end, if the queue has a clock.
    timestamps: Option<Owned<vk::QueryPool>>,
    _pool: Owned<vk::CommandPool>,
}

impl Commands {
    pub(super) fn begin(device: &Arc<Device>) -> Result<Self> {
        let queries = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
        // SAFETY: the pools are new, and the queue family is the device's.
        unsafe {
            let timestamps = (device.timestamp_bits > 0).then(|| device.create(&queries)).transpose()?;
            let pool = device.create(&vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family))?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool.handle).command_buffer_count(1);
            let raw = device.raw.allocate_command_buffers(&one).during("create a command buffer")?[0];
            device.raw.begin_command_buffer(raw, &Default::default()).during("record commands")?;
            Ok(Self { raw, device: Arc::clone(device), timestamps, _pool: pool })
        }
    }

    /// Orders all that comes before and after, the host's reads included.
    ///
    /// # Safety
    /// `transitions` are valid.
    pub(super) unsafe fn barrier(&self, transitions: &[vk::ImageMemoryBarrier<'_>]) {
        let stages = Stage::ALL_COMMANDS | Stage::HOST;
        let memory = [vk::MemoryBarrier::default()
            .src_access_mask(AccessFlags::MEMORY_WRITE)
            .dst_access_mask(AccessFlags::MEMORY_READ | AccessFlags::MEMORY_WRITE)];
        let device = &self.device.raw;
        // SAFETY: the buffer is recording.
        unsafe { device.cmd_pipeline_barrier(self.raw, stages, stages, Default::default(), &memory, &[], transitions) };
    }

    /// Records the work whose time [`Self::run_timed`] returns, between two barriers.
    pub(super) fn timed(&self, record: impl FnOnce()) {
        let stamp = |query| {
            // SAFETY: the buffer is recording, and the pool has both queries.
            unsafe {
                self.barrier(&[]);
                if let Some(pool) = &self.timestamps {
                    self.device.raw.cmd_reset_query_pool(self.raw, pool.handle, query, 1);
                    self.device.raw.cmd_write_timestamp(self.raw, Stage::BOTTOM_OF_PIPE, pool.handle, query);
                }
            }
        };
        stamp(0);
        record();
        stamp(1);
    }

    /// Runs the commands, and waits for them.
    ///
    /// # Safety
    /// All that they use is alive, and they have not run yet.
    pub(super) unsafe fn run(&self) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.barrier(&[]);
            self.device.raw.end_command_buffer(self.raw).during("record commands")?;
            self.device.execute(self.raw)
        }
    }

    /// # Safety
    /// As for [`Self::run`], and [`Self::timed`] has been called.
    pub(super) unsafe fn run_timed(self) -> Result<Duration> {
        let device = &self.device;
        let mut ticks = [0u64; 2];
        // SAFETY: passed on to the caller.
        unsafe {
            let start = Instant::now();
            self.run()?;
            let Some(pool) = &self.timestamps else { return Ok(start.elapsed()) };
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
            device.raw.get_query_pool_results(pool.handle, 0, &mut ticks, flags).during("time the kernel")?;
        }
        let ticks = ticks[1].wrapping_sub(ticks[0]) & u64::MAX >> (64 - device.timestamp_bits);
        Ok(Duration::from_nanos((ticks as f64 * f64::from(device.limits.timestamp_period)) as u64))
    }
}
