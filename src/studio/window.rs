//! The event loop. It sleeps until there is input, news or a frame due, and paints only when the result differs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{ViewportCommand, ViewportEvent, ViewportId};
use egui_winit::accesskit_winit;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Fullscreen, Theme, Window, WindowId};

use super::app::Studio;
use super::command::Command;
use super::identity::identify;
use super::painter::Painter;
use super::panels::status;
use super::screen::{Painted, Screen};
use super::widgets::file_name;
use super::{Launch, theme};
use crate::diagnostic::{Diagnostic, Result};
use crate::signals;

const FIRST_SIZE: LogicalSize<f64> = LogicalSize::new(1280.0, 800.0);
/// A window opens with sides of at least this many points, however small it was left.
const SMALLEST_REMEMBERED: f64 = 400.0;
/// The wait before another try at a window that could not be painted.
const RETRY: Duration = Duration::from_millis(100);

/// egui sizes some panels by the pass before, so a pass that changed anything is followed by another this soon.
const SECOND_LOOK: Duration = Duration::from_millis(40);
/// While a picture is drawn in the background, the panels move by themselves only this often, and leave it the processor.
const WHILE_BUSY: Duration = Duration::from_millis(100);
/// After this many new screens in a row have failed, another will not help.
const MOST_LOSSES: u32 = 5;
/// The wait between tries to get the GPU back.
const RESET: Duration = Duration::from_millis(500);

/// Opens the studio, and returns when its window is closed.
pub fn run(launch: Launch) -> Result<()> {
    if let Some(file) = launch.file.as_ref().filter(|file| !file.is_file()) {
        let error = Diagnostic::error(format!("there is no file `{}`", file.display()));
        return Err(error.with_hint("`inbetween new FILE` starts a scene, and `inbetween` alone shows the examples"));
    }
    let event_loop = EventLoop::with_user_event().build().map_err(|_| {
        Diagnostic::error("cannot open a window: there is no display").with_hint(
            "run this in a desktop session (on Linux, DISPLAY or WAYLAND_DISPLAY names one); \
             `inbetween render`, `check` and `sample` need no display",
        )
    })?;
    let sender_of = |message: fn() -> Message| {
        let proxy = event_loop.create_proxy();
        move || proxy.send_event(message()).unwrap_or_default()
    };
    signals::on_termination(sender_of(|| Message::Terminate))?;
    let fullscreen = launch.fullscreen;
    let studio = Studio::new(launch, Arc::new(sender_of(|| Message::News)))?;
    let context = egui::Context::default();
    theme::apply(&context);
    // Quitting is in our own table of commands.
    context.options_mut(|options| options.quit_shortcuts.clear());
    let shell = Shell {
        native: None,
        studio,
        context,
        fullscreen,
        is_hidden: false,
        due: None,
        proxy: event_loop.create_proxy(),
    };
    let mut handler = Handler { shell: Some(shell), outcome: Ok(()) };
    event_loop.run_app(&mut handler).map_err(|error| Diagnostic::error(format!("the window was lost: {error}")))?;
    handler.outcome
}

/// What other threads tell the event loop.
enum Message {
    /// A worker has something for [`Studio::poll`].
    News,
    /// A picture has been drawn in the background.
    Picture,
    /// A signal has asked the program to end.
    Terminate,
    ScreenReader(accesskit_winit::WindowEvent),
}

impl From<accesskit_winit::Event> for Message {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::ScreenReader(event.window_event)
    }
}

/// Passes the event loop's calls to the shell, until the loop exits.
struct Handler {
    shell: Option<Shell>,
    outcome: Result<()>,
}

struct Shell {
    /// It is dropped first, so that the window closes before the studio waits for an export to end.
    native: Option<NativeWindow>,
    studio: Studio,
    context: egui::Context,
    fullscreen: bool,
    /// Whether other windows cover all of it.
    is_hidden: bool,
    /// When the panels next need a pass.
    due: Option<Instant>,
    proxy: EventLoopProxy<Message>,
}

/// The open window.
struct NativeWindow {
    screen: Screen,
    input: egui_winit::State,
    window: Arc<Window>,
    title: String,
    /// A pass has been made and waits for the system's redraw event. No further pass is made until then.
    awaits_redraw: bool,
    painter: Painter,
    /// Screens lost since the window was last painted.
    losses: u32,
}

impl Shell {
    fn open(&self, event_loop: &ActiveEventLoop) -> Result<NativeWindow> {
        let room = event_loop.primary_monitor().map(|monitor| monitor.size().to_logical(monitor.scale_factor()));
        let room: LogicalSize<f64> =
            room.filter(|room: &LogicalSize<f64>| room.height > 0.0).unwrap_or(LogicalSize::new(f64::MAX, f64::MAX));
        let layout = self.studio.memory.layout;
        let size =
            layout.window.map_or(FIRST_SIZE, |size| size.map(|side| f64::from(side).max(SMALLEST_REMEMBERED)).into());
        // Screen readers must be told of a window before it shows.
        let attributes = identify(Window::default_attributes())
            .with_visible(false)
            .with_title(title(&self.studio))
            .with_theme(Some(Theme::Dark))
            .with_inner_size(LogicalSize::new(size.width.min(room.width), size.height.min(room.height)))
            .with_fullscreen(self.fullscreen.then_some(Fullscreen::Borderless(None)));
        let window = event_loop.create_window(attributes);
        let window = Arc::new(window.map_err(|error| Diagnostic::error(format!("cannot open a window: {error}")))?);
        let scale = Some(window.scale_factor() as f32);
        let mut input = egui_winit::State::new(self.context.clone(), ViewportId::ROOT, &window, scale, None, None);
        input.init_accesskit(event_loop, &window, self.proxy.clone());
        window.set_visible(true);
        // X11 forgets this if it is asked of a window that does not show.
        window.set_maximized(layout.maximized || room.width < size.width || room.height < size.height);
        let screen = Screen::new(window.clone(), event_loop.owned_display_handle())?;
        input.set_max_texture_side(screen.largest_texture() as usize);
        let proxy = self.proxy.clone();
        Ok(NativeWindow {
            screen,
            input,
            window,
            title: title(&self.studio),
            awaits_redraw: false,
            painter: Painter::new(Arc::new(move || proxy.send_event(Message::Picture).unwrap_or_default())),
            losses: 0,
        })
    }

    fn wake_at(&mut self, time: Instant) {
        self.due = Some(self.due.map_or(time, |due| due.min(time)));
    }

    /// Runs the panels once, and says whether the window now needs painting.
    fn pass(&mut self, event_loop: &ActiveEventLoop) -> bool {
        self.due = None;
        let Some(native) = self.native.as_mut() else { return false };
        if !native.screen.fit_window() {
            return false;
        }
        let began = Instant::now();
        let mut input = native.input.take_egui_input(&native.window);
        native.input.egui_input_mut().events = split_at_click(&mut input.events);
        let has_backlog = !native.input.egui_input().events.is_empty();
        // egui would wake us this much before each frame is due.
        input.predicted_dt = 0.0;
        let viewport = input.viewports.entry(ViewportId::ROOT).or_default();
        viewport.fullscreen = Some(native.window.fullscreen().is_some());
        let mut viewport = viewport.clone();

        let mut output = self.context.run_ui(input, |ui| self.studio.show(ui));
        native.input.handle_platform_output(&native.window, std::mem::take(&mut output.platform_output));
        if let Some(wishes) = output.viewport_output.remove(&ViewportId::ROOT) {
            egui_winit::process_viewport_commands(
                &self.context,
                &mut viewport,
                wishes.commands,
                &native.window,
                &mut Vec::new(),
            );
            self.due = began.checked_add(if has_backlog { Duration::ZERO } else { wishes.repaint_delay });
        }
        if viewport.events.contains(&ViewportEvent::Close) {
            event_loop.exit();
        }
        let title = title(&self.studio);
        if title != native.title {
            native.window.set_title(&title);
            native.title = title;
        }

        if let Err(error) = native.painter.update(&mut self.studio, &mut native.screen, began)
            && !native.screen.is_lost()
        {
            self.studio.notices.push(error);
            self.due = Some(began);
        }
        if native.painter.is_busy() && !has_backlog {
            self.due = self.due.map(|due| due.max(began + WHILE_BUSY));
        }
        let changed = native.screen.draw_panels(&self.context, output, self.studio.picture.stage());
        if !changed {
            native.painter.note_unchanged();
        } else if !(native.painter.is_busy() && self.studio.session.transport.rate().is_some()) {
            self.wake_at(began + SECOND_LOOK);
        }
        self.studio.picture.due().into_iter().for_each(|then| self.wake_at(then));
        changed
    }

    fn paint(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        if self.native.as_ref().is_some_and(|native| native.screen.is_stale()) {
            self.pass(event_loop);
        }
        let Some(native) = &mut self.native else { return Ok(()) };
        native.awaits_redraw = false;
        match native.screen.paint() {
            Painted::Yes => {
                native.losses = 0;
                native.painter.note_painted(&mut self.studio);
            }
            // The event that shows the window again asks for a painting.
            Painted::NotNow if self.is_hidden => {}
            Painted::NotNow => self.wake_at(Instant::now() + RETRY),
            Painted::Lost(why) if native.losses == MOST_LOSSES => return Err(why),
            Painted::Lost(_) => {
                // The system allows a window one surface at a time, so the old one goes first.
                if let Some(native) = self.native.take() {
                    drop(native.screen);
                    // A driver that is being reset refuses for a while.
                    let open = || Screen::new(native.window.clone(), event_loop.owned_display_handle());
                    let retry = |opened: Result<Screen>, _| {
                        opened.or_else(|_| {
                            std::thread::sleep(RESET);
                            open()
                        })
                    };
                    let mut screen = (0..MOST_LOSSES).fold(open(), retry)?;
                    screen.restore_textures(&self.context);
                    self.native = Some(NativeWindow { screen, losses: native.losses + 1, ..native });
                }
                self.studio.picture.redraw();
                self.wake_at(Instant::now());
            }
        }
        Ok(())
    }

    fn resume(&mut self, event_loop: &ActiveEventLoop) -> Result<()> {
        if self.native.is_none() {
            self.native = Some(self.open(event_loop)?);
            self.studio.poll();
            self.wake_at(Instant::now());
        }
        Ok(())
    }

    fn take_news(&mut self) {
        // A load that has only begun is not shown: painting now would delay the picture that it is about to give.
        if self.studio.poll() {
            self.wake_at(Instant::now());
        } else if self.studio.session.document.loading_for().is_some() {
            self.wake_at(Instant::now() + status::NOTICEABLE);
        }
    }

    fn take_event(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        let Some(native) = &mut self.native else { return Ok(()) };
        match event {
            WindowEvent::CloseRequested => self.ask_to_quit(event_loop),
            WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => self.paint(event_loop)?,
            WindowEvent::Occluded(is_hidden) => {
                self.is_hidden = is_hidden;
                self.wake_at(Instant::now());
            }
            event => {
                if let WindowEvent::Resized(size) = event
                    && native.window.fullscreen().is_none()
                    && size.height > 0
                {
                    let layout = &mut self.studio.memory.layout;
                    layout.maximized = native.window.is_maximized();
                    if !layout.maximized {
                        layout.window = Some(size.to_logical::<f32>(native.window.scale_factor()).into());
                    }
                }
                if native.input.on_window_event(&native.window, &event).repaint {
                    self.wake_at(Instant::now());
                }
            }
        }
        Ok(())
    }

    fn answer_screen_reader(&mut self, event: accesskit_winit::WindowEvent) {
        match (event, &mut self.native) {
            (accesskit_winit::WindowEvent::InitialTreeRequested, _) => self.context.enable_accesskit(),
            (accesskit_winit::WindowEvent::AccessibilityDeactivated, _) => self.context.disable_accesskit(),
            (accesskit_winit::WindowEvent::ActionRequested(request), Some(native)) => {
                native.input.on_accesskit_action_request(request)
            }
            (accesskit_winit::WindowEvent::ActionRequested(_), None) => {}
        }
        self.wake_at(Instant::now());
    }

    /// Treats the window's close button as the Quit command.
    fn ask_to_quit(&mut self, event_loop: &ActiveEventLoop) {
        self.studio.apply(Command::Quit, &self.context);
        // A hidden window may never get another pass, so the answer is read here.
        if self.context.viewport(|viewport| viewport.commands.contains(&ViewportCommand::Close)) {
            event_loop.exit();
        } else if let Some(native) = &self.native {
            // The studio has a question first, which the user must be able to see.
            native.window.set_minimized(false);
            native.window.focus_window();
            self.wake_at(Instant::now());
        }
    }

    /// Makes the pass that is due, and sets when the event loop wakes for the next.
    fn prepare_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let awaits_redraw = |shell: &Self| shell.native.as_ref().is_none_or(|native| native.awaits_redraw);
        if !awaits_redraw(self)
            && self.due.is_some_and(|due| due <= Instant::now())
            && self.pass(event_loop)
            && let Some(native) = &mut self.native
        {
            native.awaits_redraw = true;
            native.window.request_redraw();
        }
        let due = self.due.filter(|_| !awaits_redraw(self));
        event_loop.set_control_flow(due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }
}

impl Handler {
    /// Runs a step of the shell, and ends the event loop if it fails.
    fn with_shell(&mut self, event_loop: &ActiveEventLoop, step: impl FnOnce(&mut Shell) -> Result<()>) {
        if let Some(Err(error)) = self.shell.as_mut().map(step) {
            self.outcome = Err(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Message> for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.with_shell(event_loop, |shell| shell.resume(event_loop));
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, message: Message) {
        match message {
            Message::News => self.shell.iter_mut().for_each(Shell::take_news),
            Message::Picture => self.shell.iter_mut().for_each(|shell| shell.wake_at(Instant::now())),
            Message::Terminate => event_loop.exit(),
            Message::ScreenReader(event) => self.with_shell(event_loop, |shell| {
                shell.answer_screen_reader(event);
                Ok(())
            }),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_shell(event_loop, |shell| shell.take_event(event_loop, event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.shell.iter_mut().for_each(|shell| shell.prepare_to_wait(event_loop));
    }

    /// Everything is cleaned up here, because after Cmd+Q on macOS `run_app` never returns. The surface and the
    /// clipboard must also go before the connection to the display does.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shell = None;
    }
}

fn title(studio: &Studio) -> String {
    format!("{} – inbetween", file_name(studio.session.document.path()))
}

/// Takes out the events that must wait for the next pass, when a slow frame has let many gather.
///
/// egui judges a pass's presses by where the pointer ends up, so a drag would miss what it took hold of: a pass ends
/// after a press or release. And a click may take a text field away before that field has had its keys: a pass also
/// ends before a click that follows typing.
fn split_at_click(events: &mut Vec<egui::Event>) -> Vec<egui::Event> {
    let is_button = |event: &egui::Event| matches!(event, egui::Event::PointerButton { .. });
    let is_typing = |event: &egui::Event| {
        matches!(event, egui::Event::Text(_) | egui::Event::Paste(_) | egui::Event::Key { pressed: true, .. })
    };
    let Some(first) = events.iter().position(is_button) else { return Vec::new() };
    let buttons = events[first..].iter().take_while(|event| is_button(event)).count();
    events.split_off(if events[..first].iter().any(is_typing) { first } else { first + buttons })
}

#[cfg(test)]
mod tests {
    use egui::{Event, Modifiers, PointerButton, pos2};

    use super::*;

    #[test]
    fn a_pass_ends_with_the_pointer_where_it_was_pressed() {
        let to = |x| Event::PointerMoved(pos2(x, 0.0));
        let button = |pressed| Event::PointerButton {
            pos: pos2(1.0, 0.0),
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let mut drag = vec![to(1.0), button(true), to(9.0), button(false)];
        assert_eq!(split_at_click(&mut drag), [to(9.0), button(false)]);
        assert_eq!(split_at_click(&mut vec![to(1.0), button(true), button(false)]), []);
        assert_eq!(split_at_click(&mut vec![Event::Text("5".into()), to(1.0), button(true)]), [button(true)]);
    }
}
