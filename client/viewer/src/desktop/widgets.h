// Parts of the start menu.
#pragma once

#include <string>

namespace pileup::viewer::ui {

/// Returns whether Enter was pressed in it.
bool text_field(const char* hint, std::string& text, float width, bool focus = false,
                bool secret = false);
/// A wide button with two lines of text at each end. Returns whether it was clicked.
bool list_row(const std::string& id, float width, const std::string& title,
              const std::string& subtitle, const std::string& count = {},
              const std::string& note = {});
void draw_problem(const std::string& problem);
void draw_logo();

}  // namespace pileup::viewer::ui
