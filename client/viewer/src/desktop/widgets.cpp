#include "desktop/widgets.h"

#include <imgui.h>
#include <imgui_stdlib.h>

#include "pileup/base/text.h"
#include "pileup/base/version.h"
#include "ui/menus.h"
#include "ui/theme.h"

namespace pileup::viewer::ui {

bool text_field(const char* hint, std::string& text, float width, bool focus, bool secret) {
  ImGui::PushID(hint);
  ImGui::SetNextItemWidth(width);
  if (focus) ImGui::SetKeyboardFocusHere();
  const bool entered = ImGui::InputTextWithHint("##field", hint, &text,
                                                ImGuiInputTextFlags_EnterReturnsTrue |
                                                    ImGuiInputTextFlags_AutoSelectAll |
                                                    (secret ? ImGuiInputTextFlags_Password : 0));
  ImGui::PopID();
  return entered;
}

bool list_row(const std::string& id, float width, const std::string& title,
              const std::string& subtitle, const std::string& count, const std::string& note) {
  ImGui::PushID(id.c_str());
  const bool clicked = ImGui::Button("##row", {width, 46});
  ImGui::PopID();
  const auto put = [](ImVec2 at, const std::string& text, const Pen& pen) {
    at.x -= measure(text, pen).x * pen.align;
    ImGui::GetWindowDrawList()->AddText(font(pen.face), pen.size, at, pen.colour, text.c_str());
  };
  const ImVec2 left = ImGui::GetItemRectMin() + ImVec2{10, 6};
  const ImVec2 right{ImGui::GetItemRectMax().x - 10, left.y}, below{0, 19};
  put(left, plain_text(title, 28), {Typeface::kBold});
  put(left + below, plain_text(subtitle, 34), {Typeface::kText, 14, kDim});
  put(right, count, {Typeface::kText, 17, kWhite, 1});
  put(right + below, note, {Typeface::kText, 14, kGood, 1});
  return clicked;
}

void draw_problem(const std::string& problem) {
  const Pen pen{Typeface::kText, 17, kWhite, 0, screen_size().x - kMenuWidth - 4 * kMargin - 8};
  const ImVec2 at{kMenuWidth + kMargin, kMargin};
  draw_panel(at, measure(problem, pen) + ImVec2{2 * kMargin, 28}, IM_COL32(150, 30, 26, 235));
  write(at + ImVec2{kMargin, 14}, problem, pen);
}

void draw_logo() {
  const ImVec2 at = ImGui::GetCursorScreenPos() - ImVec2{0, 6};
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const float split = measure("PILE", {Typeface::kFigures, 72}).x;
  list.AddText(font(Typeface::kFigures), 72, at, kWhite, "PILE");
  list.AddText(font(Typeface::kFigures), 72, at + ImVec2{split, 0}, kAccent, "UP");
  list.AddText(font(Typeface::kText), 14,
               at + ImVec2{measure("PILEUP", {Typeface::kFigures, 72}).x + 8, 46}, kDim,
               std::string(version()).c_str());
  ImGui::Dummy({0, 58});
}

}  // namespace pileup::viewer::ui
