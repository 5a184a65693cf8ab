#include "ui/theme.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <string>

namespace pileup::viewer::ui {

void apply_theme() {
  ImGuiStyle& style = ImGui::GetStyle();
  style.WindowRounding = 12;
  style.FrameRounding = style.GrabRounding = style.ChildRounding = style.PopupRounding = 6;
  style.WindowBorderSize = 0;
  style.WindowPadding = {24, 20};
  style.FramePadding = {10, 7};
  style.ItemSpacing = {8, 8};
  style.ScrollbarSize = 10;
  const auto set = [&](std::initializer_list<ImGuiCol> parts, ImU32 colour) {
    for (const ImGuiCol part : parts) style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
  };
  set({ImGuiCol_Text}, kWhite);
  set({ImGuiCol_TextDisabled}, IM_COL32(128, 138, 156, 255));
  set({ImGuiCol_WindowBg}, IM_COL32(14, 18, 28, 235));
  set({ImGuiCol_PopupBg}, IM_COL32(24, 30, 44, 255));
  set({ImGuiCol_ChildBg, ImGuiCol_ScrollbarBg}, 0);
  set({ImGuiCol_FrameBg}, IM_COL32(255, 255, 255, 20));
  set({ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_Tab, ImGuiCol_Separator},
      IM_COL32(120, 140, 180, 56));
  set({ImGuiCol_FrameBgHovered, ImGuiCol_FrameBgActive, ImGuiCol_ButtonHovered,
       ImGuiCol_HeaderHovered, ImGuiCol_TabHovered},
      IM_COL32(150, 170, 210, 96));
  set({ImGuiCol_ButtonActive, ImGuiCol_HeaderActive, ImGuiCol_TabActive, ImGuiCol_TextSelectedBg,
       ImGuiCol_SliderGrab},
      faded(kAccent, 0.7F));
  set({ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive, ImGuiCol_NavHighlight,
       ImGuiCol_PlotHistogram},
      kAccent);
}

void load_fonts(float pixels_per_unit) {
  // Latin, Greek, Cyrillic, and common punctuation.
  static constexpr std::array<ImWchar, 7> kLetters{0x20, 0x17F, 0x370, 0x45F, 0x2010, 0x2026, 0};
  static constexpr std::array<ImWchar, 3> kAscii{0x20, 0x7E, 0};
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  atlas.Clear();
  const auto add = [&](const std::string& file, float size, const ImWchar* glyphs) {
    ImFontConfig config;
    config.SizePixels = std::max(std::round(size * pixels_per_unit), 8.0F);
    config.OversampleH = config.SizePixels < 32 ? 2 : 1;
    ImFont* added =
        file.empty() ? atlas.AddFontDefault(&config)
                     : atlas.AddFontFromFileTTF(file.c_str(), config.SizePixels, &config, glyphs);
    added->Scale = size / config.SizePixels;
  };
  add(font_file(Typeface::kText), 17, kLetters.data());
  add(font_file(Typeface::kBold), 17, kLetters.data());
  add(font_file(Typeface::kHeading), 30, kLetters.data());
  add(font_file(Typeface::kFigures), 72, kAscii.data());
}

ImFont* font(Typeface face) { return ImGui::GetIO().Fonts->Fonts[static_cast<int>(face)]; }

ImU32 to_imgui(Colour colour, float opacity) {
  return faded(IM_COL32(colour.r, colour.g, colour.b, 255), opacity);
}

ImU32 faded(ImU32 colour, float opacity) {
  const auto alpha =
      static_cast<float>(colour >> IM_COL32_A_SHIFT) * std::clamp(opacity, 0.0F, 1.0F);
  return (colour & ~IM_COL32_A_MASK) | static_cast<ImU32>(alpha) << IM_COL32_A_SHIFT;
}

ImVec2 screen_size() { return ImGui::GetIO().DisplaySize; }

ImVec2 on_screen(float x, float y) {
  return {(x + 1) / 2 * screen_size().x, (1 - y) / 2 * screen_size().y};
}

ImDrawList& canvas() { return *ImGui::GetBackgroundDrawList(); }

ImVec2 measure(std::string_view text, const Pen& pen) {
  if (text.empty()) return {0, pen.size};
  return font(pen.face)->CalcTextSizeA(pen.size, FLT_MAX, pen.wrap, text.data(),
                                       text.data() + text.size());
}

ImVec2 write(ImVec2 at, std::string_view text, const Pen& pen) {
  const ImVec2 size = measure(text, pen);
  if (text.empty()) return size;
  at.x -= size.x * pen.align;
  const float drop = std::max(1.0F, pen.size / 26);
  canvas().AddText(font(pen.face), pen.size, at + ImVec2{drop, drop},
                   faded(pen.colour & IM_COL32_A_MASK, 0.55F), text.data(),
                   text.data() + text.size(), pen.wrap);
  canvas().AddText(font(pen.face), pen.size, at, pen.colour, text.data(), text.data() + text.size(),
                   pen.wrap);
  return size;
}

void draw_panel(ImVec2 at, ImVec2 size, ImU32 colour) {
  canvas().AddRectFilled(at, at + size, colour, kRounding);
}

void draw_bar(ImVec2 at, ImVec2 size, float share, ImU32 colour) {
  canvas().AddRectFilled(at, at + size, kTrack, size.y / 2);
  if (share <= 0) return;
  canvas().AddRectFilled(at, at + ImVec2{size.x * std::min(share, 1.0F), size.y}, colour,
                         size.y / 2);
}

void label(std::string_view text, ImU32 colour, Typeface face) {
  ImGui::PushFont(font(face));
  ImGui::PushStyleColor(ImGuiCol_Text, colour);
  ImGui::PushTextWrapPos();
  ImGui::TextUnformatted(std::string(text).c_str());
  ImGui::PopTextWrapPos();
  ImGui::PopStyleColor();
  ImGui::PopFont();
}

bool main_button(const char* text, ImVec2 size) {
  ImGui::PushFont(font(Typeface::kBold));
  ImGui::PushStyleColor(ImGuiCol_Button, kAccent);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, IM_COL32(255, 170, 90, 255));
  ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(24, 16, 8, 255));
  const bool clicked = ImGui::Button(text, size);
  ImGui::PopStyleColor(3);
  ImGui::PopFont();
  return clicked;
}

void begin_dialog(const char* title, ImVec2 size) {
  ImGui::SetNextWindowPos(screen_size() * 0.5F, ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSize({size.x, std::min(size.y, screen_size().y - kMargin)});
  ImGui::Begin(title, nullptr, ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove);
  label(title, kWhite, Typeface::kHeading);
  ImGui::Spacing();
}

}  // namespace pileup::viewer::ui
