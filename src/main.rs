//! The `inbetween` program.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The software driver takes and frees its buffers at every frame. glibc would hand them back to the system each time, and
/// getting them again costs a tenth of a space's export.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn keep_freed_memory() {
    for setting in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it only sets a limit of the allocator, before there is another thread.
        unsafe { libc::mallopt(setting, 32 << 20) };
    }
}

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    keep_freed_memory();
    inbetween::cli::main()
}
