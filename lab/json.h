// What the report and the schedule file share.
#pragma once

#include <jansson.h>
#include <stdbool.h>

// A JSON string, in which bytes that are not UTF-8 become question marks; null for NULL.
json_t *lab_json_text(const char *text);
// Writes and frees `value`. Returns false after a message.
bool lab_write_json(const char *path, json_t *value);
