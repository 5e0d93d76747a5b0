// What `stillpoint watch` and its preload library agree on.
//
// Each Julia process under the command makes a report, named by its process id, in a folder: empty
// when it starts, and filled in at its verdict.
#pragma once

#define LAB_WATCH_FOLDER "STILLPOINT_WATCH_FOLDER"
#define LAB_WATCH_PROCESS "STILLPOINT_WATCH_PROCESS" // The id of the watcher.
#define LAB_WATCH_CHECK "STILLPOINT_WATCH_CHECK"     // Set for --check.
#define LAB_WATCH_TIMEOUT "STILLPOINT_WATCH_TIMEOUT" // In seconds.
// Each is set for its option. The files are named like the report, and written before it.
#define LAB_WATCH_HTML "STILLPOINT_WATCH_HTML"
#define LAB_WATCH_TRACE "STILLPOINT_WATCH_TRACE"
#define LAB_WATCH_STATS "STILLPOINT_WATCH_STATS"
