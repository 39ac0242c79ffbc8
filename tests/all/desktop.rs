//! The program in a real window, on a private X server, worked by a real pointer and keyboard.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::process::{Child, Command, ExitStatus, Stdio};

use image::{Rgb, RgbImage};

use crate::common::{Folder, Ran, try_wait, wait};

/// The screen, which the studio's window fills when it opens.
pub const SCREEN: [u32; 2] = [1280, 800];

/// Windows have no frame and lie in the corner, so that their coordinates are the screen's.
/// Alt+F4 asks every window to close, as its close button would.
const WINDOW_MANAGER_SETTINGS: &str = r#"<openbox_config xmlns="http://openbox.org/3.4/rc">
<theme><keepBorder>no</keepBorder></theme><applications>
<application class="*"><decor>no</decor><position force="yes"><x>0</x><y>0</y></position></application>
</applications><keyboard>
<keybind key="A-F4"><action name="ForEach"><then><action name="Close"/></then></action></keybind>
</keyboard></openbox_config>"#;

/// A process that is ended when dropped.
struct Process(Child);

impl Process {
    fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}; run scripts/setup")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // Asked, not killed, so that the X server removes its socket.
            Command::new("sh").args(["-c", "kill $0", &self.0.id().to_string()]).status().ok();
            self.0.wait().ok();
        }
    }
}

/// A running `inbetween`, with the screen that it is on.
pub struct Window {
    program: Process,
    _compositor: Option<Process>,
    _manager: Process,
    _server: Process,
    display: String,
    /// Holds the screen's pixels and the program's standard error.
    files: Folder,
}

impl Window {
    /// Starts `inbetween` with these arguments in `folder`, and waits until its window has the keyboard.
    pub fn open(folder: &Folder, arguments: &[&str]) -> Self {
        Self::open_command(&mut folder.command(arguments))
    }

    /// The same for an `inbetween` command with its own environment or working folder.
    pub fn open_command(program: &mut Command) -> Self {
        let mut window = Self::start_command(program);
        wait("the window", || {
            assert_eq!(window.exit_status(), None, "{}", window.stderr());
            window.try_xdotool("getactivewindow getwindowname").text().contains("inbetween").then_some(())
        });
        window
    }

    /// Returns the moment that the program has been started.
    #[allow(dead_code, reason = "only the benchmarks call it")]
    pub fn start(folder: &Folder, arguments: &[&str]) -> Self {
        Self::start_command(&mut folder.command(arguments))
    }

    /// Like [`Self::open`], under a Wayland compositor that fills the X server's screen and hands its input on.
    /// The program's standard error then also has its messages to the compositor.
    pub fn open_on_wayland(folder: &Folder, arguments: &[&str]) -> Self {
        Self::start_under(&mut folder.command(arguments), true)
    }

    fn start_command(program: &mut Command) -> Self {
        Self::start_under(program, false)
    }

    fn start_under(program: &mut Command, is_wayland: bool) -> Self {
        let files = Folder::empty();
        let screen = format!("{}x{}x24", SCREEN[0], SCREEN[1]);
        let options = format!("-displayfd 1 -nolisten tcp -noreset -nocursor -fbdir . -screen 0 {screen}");
        let options: Vec<&str> = options.split(' ').collect();
        let mut server = Process::start(files.program("Xvfb", &options).stdout(Stdio::piped()).stderr(Stdio::null()));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb did not start");
        let display = format!(":{}", number.unwrap());

        files.write("settings.xml", WINDOW_MANAGER_SETTINGS);
        let mut manager = files.program("openbox", &["--config-file", "settings.xml", "--startup", "touch managed"]);
        // It runs the startup command in its home folder.
        manager.env("HOME", files.path("")).env("DISPLAY", &display);
        let manager = Process::start(manager.stdout(Stdio::null()).stderr(Stdio::null()));
        wait("the window manager", || files.path("managed").exists().then_some(()));

        let compositor = is_wayland.then(|| start_compositor(&files, &display));
        if is_wayland {
            program.env_remove("DISPLAY").env("WAYLAND_DISPLAY", files.path("wayland")).env("WAYLAND_DEBUG", "client");
        } else {
            program.env("DISPLAY", &display).env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1");
        }
        let program = Process::start(program.stderr(File::create(files.path("stderr")).unwrap()));
        Self { program, _compositor: compositor, _manager: manager, _server: server, display, files }
    }

    fn try_xdotool(&self, words: &str) -> Ran {
        let words: Vec<&str> = words.split_whitespace().collect();
        Ran::of(self.files.program("xdotool", &words).env("DISPLAY", &self.display))
    }

    /// Runs `xdotool` with these words, as in `key ctrl+z` or `mousemove 10 20 mousedown 1`.
    #[track_caller]
    pub fn xdotool(&self, words: &str) {
        self.try_xdotool(words).ok();
    }

    /// The properties that X11 keeps for the window that has the keyboard.
    pub fn properties(&self) -> String {
        let id = self.try_xdotool("getactivewindow").ok();
        Ran::of(self.files.program("xprop", &["-id", id.text().trim()]).env("DISPLAY", &self.display))
            .ok()
            .text()
            .into()
    }

    /// Weston moves its own pointer by the steps of the X server's, and may start it elsewhere. This brings both to one corner.
    pub fn align_pointers(&self) {
        let [right, bottom] = SCREEN.map(|side| side - 1);
        for _ in 0..2 {
            self.xdotool(&format!("mousemove {right} {bottom} sleep 0.1 mousemove 0 0 sleep 0.1"));
        }
    }

    /// Presses at `from` and moves to `to` in steps, leaving the button down for [`Self::release`].
    pub fn drag(&self, from: [u32; 2], to: [u32; 2]) {
        self.xdotool(&format!("mousemove {} {} sleep 0.05 mousedown 1 sleep 0.05", from[0], from[1]));
        for step in 1..=3 {
            let [x, y] = [0, 1].map(|axis| (from[axis] * (3 - step) + to[axis] * step) / 3);
            self.xdotool(&format!("mousemove {x} {y} sleep 0.02"));
        }
    }

    pub fn release(&self) {
        self.xdotool("mouseup 1");
    }

    /// What the screen shows now.
    pub fn screen(&self) -> RgbImage {
        self.rows(0..SCREEN[1])
    }

    /// What these rows of it show now.
    pub fn rows(&self, rows: Range<u32>) -> RgbImage {
        let (mut dump, mut header) = (File::open(self.files.path("Xvfb_screen0")).unwrap(), [0; 80]);
        dump.read_exact(&mut header).unwrap();
        let field = |index: usize| u32::from_be_bytes(header.as_chunks().0[index]);
        let header_bytes = field(0);
        let colors = field(19);
        dump.seek(SeekFrom::Start((header_bytes + 12 * colors + 4 * SCREEN[0] * rows.start).into())).unwrap();
        let mut bytes = vec![0; 4 * SCREEN[0] as usize * rows.len()];
        dump.read_exact(&mut bytes).unwrap();
        let mut pixels = Vec::with_capacity(bytes.len());
        for &[blue, green, red, _] in bytes.as_chunks().0 {
            pixels.extend_from_slice(&[red, green, blue]);
        }
        RgbImage::from_raw(SCREEN[0], rows.len() as u32, pixels).unwrap()
    }

    /// Waits until `find` finds something on the screen. If it never does, the screen is saved for a look.
    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, mut find: impl FnMut(&RgbImage) -> Option<T>) -> T {
        try_wait(|| find(&self.screen())).unwrap_or_else(|| {
            let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{what}.png"));
            self.screen().save(&path).unwrap();
            panic!("never saw {what}; the screen is in {}; the program said: {}", path.display(), self.stderr())
        })
    }

    /// What the program has written to standard error so far.
    pub fn stderr(&self) -> String {
        self.files.read("stderr")
    }

    pub fn process_id(&self) -> u32 {
        self.program.0.id()
    }

    /// The memory that the program holds.
    pub fn resident_megabytes(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process_id())).unwrap();
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        line.split_whitespace().next().unwrap().parse::<u64>().unwrap() / 1024
    }

    /// `None` while the program runs.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.program.0.try_wait().unwrap()
    }
}

/// Weston, whose socket is `wayland` in that folder. Its kiosk shell gives a window the whole screen.
fn start_compositor(files: &Folder, display: &str) -> Process {
    let options = format!(
        "--backend=x11-backend.so --shell=kiosk-shell.so --use-pixman --no-config --socket=wayland --width={} --height={}",
        SCREEN[0], SCREEN[1]
    );
    let mut weston = files.program("weston", &options.split(' ').collect::<Vec<_>>());
    weston.env("DISPLAY", display).env("XDG_RUNTIME_DIR", files.path("")).stdout(Stdio::null()).stderr(Stdio::null());
    let weston = Process::start(&mut weston);
    wait("the compositor", || files.path("wayland").exists().then_some(()));
    weston
}

/// The left, top, width and height of the box around every pixel of exactly this colour.
pub fn area_of(screen: &RgbImage, color: [u8; 3]) -> Option<[u32; 4]> {
    let places = screen.enumerate_pixels().filter(|(_, _, pixel)| **pixel == Rgb(color)).map(|(x, y, _)| [x, y, x, y]);
    let [left, top, right, bottom] =
        places.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1]), a[2].max(b[2]), a[3].max(b[3])])?;
    Some([left, top, right + 1 - left, bottom + 1 - top])
}

/// The upper Bézier handle: the first solid spot of the text colour in the inspector.
pub fn upper_handle(screen: &RgbImage) -> Option<[u32; 2]> {
    let is_solid = |&[x, y]: &[u32; 2]| {
        (x - 2..=x + 2).all(|x| (y - 2..=y + 2).all(|y| screen[(x, y)] == Rgb([0xE4, 0xE6, 0xEA])))
    };
    (100..400).flat_map(|y| (SCREEN[0] - 360..SCREEN[0] - 8).map(move |x| [x, y])).find(is_solid)
}
