#include "ui/wheel_page.h"

#include "ui/theme.h"

namespace pileup::viewer::ui {
namespace {

constexpr std::array<std::string_view, kWheelControlKeys.size()> kCalibrationSteps{
    "Turn the wheel left, as far as you want for full lock.",
    "Turn the wheel right, as far as you want for full lock.", "Press the accelerator all the way.",
    "Press the brake as hard as you want for full braking.",
    "Pull the handbrake, or press the pedal that you want for it."};

void draw_share_slider(const char* name, float& share, float most = 1) {
  ImGui::SliderFloat(name, &share, 0, most, "%.2f", ImGuiSliderFlags_AlwaysClamp);
}

void draw_response(const char* device, AxisResponse& response) {
  label(device, kAccent, Typeface::kBold);
  ImGui::PushID(device);
  draw_share_slider("Dead zone", response.dead_zone, AxisResponse::kMostDeadZone);
  draw_share_slider("Steering curve", response.curve);
  ImGui::PopID();
}

void draw_meters(const SteeringWheel& wheel) {
  const float steer = wheel.steer();
  for (const auto& [name, share] : {std::pair{"Left", std::max(-steer, 0.0F)},
                                    {"Right", std::max(steer, 0.0F)},
                                    {"Accelerator", wheel.pedal(WheelControl::kThrottle)},
                                    {"Brake", wheel.pedal(WheelControl::kBrake)},
                                    {"Handbrake", wheel.pedal(WheelControl::kHandbrake)}}) {
    ImGui::BeginGroup();
    ImGui::PushStyleColor(ImGuiCol_PlotHistogram, kAccent);
    ImGui::ProgressBar(share, {134, 12}, "");
    ImGui::PopStyleColor();
    label(name, kDim);
    ImGui::EndGroup();
    ImGui::SameLine();
  }
  ImGui::NewLine();
}

}  // namespace

void WheelPage::draw(DeviceSettings& settings, const SteeringWheel& wheel) {
  if (preparing_ || calibrator_) return draw_calibration(settings, wheel);
  ImGui::PushItemWidth(400);
  draw_response("Gamepad", settings.pad);
  draw_share_slider("Rumble", settings.rumble);
  draw_response("Steering wheel", settings.wheel);
  draw_share_slider("Force feedback", settings.force_feedback);
  ImGui::PopItemWidth();
  const bool calibrated = settings.calibration != WheelCalibration{};
  if (wheel.connected()) {
    preparing_ = ImGui::Button("Calibrate");
  } else {
    ImGui::AlignTextToFramePadding();
    label("Plug in a wheel to calibrate it.", kDim);
  }
  if (!calibrated) return;
  ImGui::SameLine();
  if (ImGui::Button("Forget the calibration")) settings.calibration = {};
  draw_meters(wheel);
}

void WheelPage::draw_calibration(DeviceSettings& settings, const SteeringWheel& wheel) {
  if (calibrator_) calibrator_->watch(wheel.positions());
  if (!calibrator_) {
    // Some devices report the middle of an axis until it has moved.
    label("Press each pedal once. Then release them all, and centre the wheel.");
    if (main_button("Next", {160, 0})) calibrator_.emplace(wheel.positions());
  } else if (const std::optional<WheelControl> control = calibrator_->asking()) {
    label(kCalibrationSteps[static_cast<std::size_t>(*control)]);
    label(calibrator_->moved() ? "Then let it come back." : "Waiting for it to move.",
          calibrator_->moved() ? kGood : kDim);
    if (ImGui::Button("I have none", {160, 0})) calibrator_->skip();
  } else {
    settings.calibration = calibrator_->result();
    *this = {};
    return;
  }
  ImGui::SameLine();
  if (ImGui::Button("Cancel", {160, 0})) *this = {};
}

}  // namespace pileup::viewer::ui
