// A browser's start screen is the page's form, on which a phone's keyboard works.
#include "app/start_screen.h"
#include "page.h"
#include "pileup/base/text.h"

namespace pileup::viewer {
namespace {

class StartPage final : public StartScreen {
 public:
  explicit StartPage(ViewerSettings& settings) : settings_(settings) {}
  ~StartPage() override { page().call<void>("hideStart"); }
  StartPage(const StartPage&) = delete;
  StartPage& operator=(const StartPage&) = delete;

  ui::MenuChoice draw(ConnectForm& form, float) override {
    const auto focus = std::exchange(form.focus, ConnectForm::FormField::kNone);
    const auto request = page().call<emscripten::val>("showStart", settings_.name, form.problem,
                                                      focus == ConnectForm::FormField::kPassword);
    if (request.isNull()) return ui::MenuChoice::kNothing;
    settings_.name = plain_text(request["name"].as<std::string>(), kMaxNameBytes);
    form.password = request["password"].as<std::string>();
    form.address = page()["address"].as<std::string>();
    return ui::MenuChoice::kConnect;
  }

 private:
  ViewerSettings& settings_;
};

}  // namespace

std::unique_ptr<StartScreen> make_start_screen(const ViewerOptions&, ViewerSettings& settings) {
  return std::make_unique<StartPage>(settings);
}

}  // namespace pileup::viewer
