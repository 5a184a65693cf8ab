#include "ui/gui.h"

#include <SDL_events.h>
#include <backends/imgui_impl_opengl3.h>
#if IMGUI_VERSION_NUM >= 18930  // 1.89.3 renamed it.
#include <backends/imgui_impl_sdl2.h>
#else
#include <backends/imgui_impl_sdl.h>
#endif

#include <algorithm>
#include <cmath>

#include "ui/theme.h"

namespace pileup::viewer::ui {

Gui::Gui(GameWindow& window) : window_(window) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
#if IMGUI_VERSION_NUM >= 18700
  ImGui::GetIO().ConfigInputTrickleEventQueue = false;  // handle() spreads events over frames.
#endif
  apply_theme();
  ImGui_ImplSDL2_InitForOpenGL(window.handle(), nullptr);
  ImGui_ImplOpenGL3_Init(glsl_version());
}

Gui::~Gui() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplSDL2_Shutdown();
  ImGui::DestroyContext();
}

bool Gui::handle(const SDL_Event& event) {
  ImGui_ImplSDL2_ProcessEvent(&event);
  if (event.type == SDL_MOUSEMOTION) pointer_ = {event.motion.x, event.motion.y};
  if (event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP) {
    pointer_ = {event.button.x, event.button.y};
    return false;
  }
  if (event.type != SDL_KEYDOWN && event.type != SDL_KEYUP) return true;
  ImGuiIO& io = ImGui::GetIO();
  const bool control = (event.key.keysym.mod & KMOD_CTRL) != 0;
#if IMGUI_VERSION_NUM < 18700
  // This backend asks SDL for the modifiers as they are now, not as they were.
  io.KeyCtrl = control;
  io.KeyShift = (event.key.keysym.mod & KMOD_SHIFT) != 0;
#endif
  const SDL_Keycode key = event.key.keysym.sym;
  return key >= SDLK_SPACE && key < SDLK_DELETE && !control && io.WantTextInput;
}

void Gui::begin_frame(float scale, bool navigable) {
  ImGuiIO& io = ImGui::GetIO();
  const PixelSize pixels = window_.pixels();
  const float fit = std::min(pixels.height / 720.0F, pixels.width / 1080.0F);
  const float pixels_per_unit = std::clamp(std::floor(fit * scale * 16) / 16, 0.25F, 4.0F);
  if (pixels_per_unit != pixels_per_unit_) {
    load_fonts(pixels_per_unit);
    if (pixels_per_unit_ != 0) {
      ImGui_ImplOpenGL3_DestroyFontsTexture();
      ImGui_ImplOpenGL3_CreateFontsTexture();
    }
    pixels_per_unit_ = pixels_per_unit;
  }
  io.ConfigFlags =
      navigable ? ImGuiConfigFlags_NavEnableKeyboard | ImGuiConfigFlags_NavEnableGamepad : 0;
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplSDL2_NewFrame();
  const float units_per_point = io.DisplayFramebufferScale.y / pixels_per_unit;
  // The backend asks where the pointer is now, and not where it was at the click.
  const ImVec2 pointer =
      pointer_ ? ImVec2(pointer_->x, pointer_->y) * units_per_point : ImVec2(-FLT_MAX, -FLT_MAX);
#if IMGUI_VERSION_NUM >= 18700
  io.AddMousePosEvent(pointer.x, pointer.y);
#else
  io.MousePos = pointer;
#endif
  io.DisplaySize = {pixels.width / pixels_per_unit, pixels.height / pixels_per_unit};
  io.DisplayFramebufferScale = {pixels_per_unit, pixels_per_unit};
  ImGui::NewFrame();
}

void Gui::end_frame() { ImGui::Render(); }

void Gui::draw() { ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData()); }

bool Gui::wants_mouse() const { return ImGui::GetIO().WantCaptureMouse; }

bool Gui::wants_text() const { return ImGui::GetIO().WantTextInput; }

}  // namespace pileup::viewer::ui
