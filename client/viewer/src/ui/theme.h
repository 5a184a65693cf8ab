// The look that all screens share, and drawing in it.
#pragma once

#include <imgui.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "pileup/physics/mesh.h"

inline ImVec2 operator+(ImVec2 a, ImVec2 b) { return {a.x + b.x, a.y + b.y}; }
inline ImVec2 operator-(ImVec2 a, ImVec2 b) { return {a.x - b.x, a.y - b.y}; }
inline ImVec2 operator*(ImVec2 a, float s) { return {a.x * s, a.y * s}; }

namespace pileup::viewer::ui {

inline constexpr ImU32 kWhite = IM_COL32(245, 247, 250, 255);
inline constexpr ImU32 kDim = IM_COL32(168, 178, 194, 255);
inline constexpr ImU32 kAccent = IM_COL32(255, 138, 36, 255);
inline constexpr ImU32 kGood = IM_COL32(96, 224, 130, 255);
inline constexpr ImU32 kBad = IM_COL32(255, 96, 84, 255);
inline constexpr ImU32 kPanel = IM_COL32(14, 18, 28, 190);
inline constexpr ImU32 kTrack = IM_COL32(255, 255, 255, 40);
inline constexpr float kMargin = 20, kRounding = 8;

/// kFigures has only ASCII.
enum class Typeface : std::uint8_t { kText, kBold, kHeading, kFigures };

void apply_theme();
/// DejaVu, or the system's nearest to it. Empty if there is none. Each platform defines it.
std::string font_file(Typeface face);
/// Without a font file, uses ImGui's own.
void load_fonts(float pixels_per_unit);
ImFont* font(Typeface face);

struct Pen {
  Typeface face = Typeface::kText;
  float size = 17;
  ImU32 colour = kWhite;
  float align = 0;  ///< 0 puts the left end at the given place, and 1 the right end.
  float wrap = 0;   ///< The width at which lines break; 0 is none.
};

ImU32 to_imgui(Colour colour, float opacity = 1);
ImU32 faded(ImU32 colour, float opacity);
ImVec2 screen_size();
/// From -1 to 1, left to right and bottom to top.
ImVec2 on_screen(float x, float y);
/// Under every window.
ImDrawList& canvas();
ImVec2 measure(std::string_view text, const Pen& pen);
/// With a shadow, so that it reads on anything. Returns its size.
ImVec2 write(ImVec2 at, std::string_view text, const Pen& pen);
void draw_panel(ImVec2 at, ImVec2 size, ImU32 colour = kPanel);
void draw_bar(ImVec2 at, ImVec2 size, float share, ImU32 colour);

/// Widgets, for inside a window. Text is never taken as a format.
void label(std::string_view text, ImU32 colour = kWhite, Typeface face = Typeface::kText);
bool main_button(const char* text, ImVec2 size);
/// A fixed window in the middle of the screen; a height of 0 fits its content. Call ImGui::End().
void begin_dialog(const char* title, ImVec2 size);

}  // namespace pileup::viewer::ui
