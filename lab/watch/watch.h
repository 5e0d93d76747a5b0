// What `stillpoint watch` and its preload library agree on.
//
// Each Julia process under the command makes a report, named by its process id, in a folder: empty
// when it starts, and filled in at its verdict.
#pragma once

#define LAB_WATCH_FOLDER "STILLPOINT_WATCH_FOLDER"
#define LAB_WATCH_CHECK "STILLPOINT_WATCH_CHECK"     // Set for --check.
#define LAB_WATCH_TIMEOUT "STILLPOINT_WATCH_TIMEOUT" // In seconds.
