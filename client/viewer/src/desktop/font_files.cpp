#include <fontconfig/fontconfig.h>

#include <memory>

#include "ui/theme.h"

namespace pileup::viewer::ui {
namespace {

/// The file of the installed font that best fits a fontconfig name; empty if there is none.
std::string find_font(const char* name) {
  using Pattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;
  const Pattern wanted(FcNameParse(reinterpret_cast<const FcChar8*>(name)), FcPatternDestroy);
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result{};
  const Pattern match(FcFontMatch(nullptr, wanted.get(), &result), FcPatternDestroy);
  FcChar8* file = nullptr;
  if (match) FcPatternGetString(match.get(), FC_FILE, 0, &file);
  return file ? reinterpret_cast<const char*>(file) : "";
}

}  // namespace

std::string font_file(Typeface face) {
  return find_font(face == Typeface::kText ? "DejaVu Sans:fontformat=TrueType"
                   : face == Typeface::kFigures
                       ? "DejaVu Sans:bold:oblique:semicondensed:fontformat=TrueType"
                       : "DejaVu Sans:bold:fontformat=TrueType");
}

}  // namespace pileup::viewer::ui
