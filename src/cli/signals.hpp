#pragma once

namespace cem::cli {

/// Handles Ctrl-C, `kill` and a closed terminal. A signal that was ignored, as under nohup, stays
/// so.
void on_stop_signals(void (*handler)(int));

/// Ends the process by that signal, which is how a shell knows to stop its script too.
void die_of(int signal);

/// From now on a stop signal is only noted. Another, a second or more later, ends the process.
void defer_stop_signals();

/// The signal that was noted, or 0.
int deferred_signal();

}  // namespace cem::cli
