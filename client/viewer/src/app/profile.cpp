#include "app/profile.h"

#include "pileup/base/files.h"
#include "pileup/base/log.h"
#include "pileup/physics/error.h"

namespace pileup::viewer {

Profile::Profile(const ViewerOptions& options) {
  if (!options.client.data_dir.empty()) file_ = options.client.data_dir / "viewer.toml";
  try {
    saved_ = load_settings(file_);
  } catch (const InputError& error) {
    problem_ = fmt::format("{}; using the default settings, and saving none", error.what());
    log::warn("{}", problem_);
    file_.clear();
  }
  settings_ = saved_;
  settings_.name = options.name.value_or(saved_.name);
  settings_.car = options.car.value_or(saved_.car);
  settings_.quality = options.quality.value_or(saved_.quality);
  if (options.colour) settings_.colour = options.colour;
  if (options.full_screen) settings_.full_screen = true;
  at_start_ = settings_;
}

void Profile::save() {
  ViewerSettings next = settings_;
  const auto drop_override = [&](auto ViewerSettings::*field) {
    if (next.*field == at_start_.*field)
      next.*field = saved_.*field;
    else
      at_start_.*field = next.*field;
  };
  drop_override(&ViewerSettings::name);
  drop_override(&ViewerSettings::car);
  drop_override(&ViewerSettings::quality);
  drop_override(&ViewerSettings::colour);
  drop_override(&ViewerSettings::full_screen);
  if (file_.empty() || next == saved_) return;
  saved_ = next;
  try {
    write_file(file_, settings_toml(next));
  } catch (const std::runtime_error& error) {
    log::warn("the settings were not saved: {}", error.what());
  }
}

}  // namespace pileup::viewer
