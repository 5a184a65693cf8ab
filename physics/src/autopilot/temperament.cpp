#include "autopilot/temperament.h"

#include <algorithm>

namespace pileup::autopilot {

Temperament::Temperament(Skill skill, SplitMix& random) {
  struct Row {
    float least_pace, most_pace, throttle, mistake_every_s;
    bool defends;
  };
  constexpr std::array<Row, kSkillNames.size()> kRows{{{0.85F, 0.93F, 1, 0, false},
                                                       {0.56F, 0.64F, 0.7F, 25, false},
                                                       {0.70F, 0.77F, 0.82F, 45, true},
                                                       {0.83F, 0.89F, 0.93F, 90, true},
                                                       {0.95F, 0.97F, 1, 300, true}}};
  const Row& row = kRows[std::min(static_cast<std::size_t>(skill), kRows.size() - 1)];
  pace = random.between(row.least_pace, row.most_pace);
  lane_pace = 0.9F * pace;
  throttle = row.throttle;
  mistake_every_s = row.mistake_every_s;
  defends = row.defends;
}

Mistakes::Mistakes(float every_s, SplitMix random) : random_(random), every_s_(every_s) {
  draw_next();
}

void Mistakes::draw_next() {
  due_in_s_ = every_s_ * random_.between(0.3F, 1.7F);
  excess_ = random_.between(0, 1) < 0.6F ? random_.between(1.06F, 1.16F) : 0;
  left_s_ = excess_ > 0 ? 2.5F : random_.between(0.8F, 1.6F);
}

float Mistakes::misjudge(float right_speed, float speed, float elapsed_s) {
  if (every_s_ == 0) return right_speed;
  if (due_in_s_ > 0) {
    // A late braking waits for a bend, and a lift for a stretch of full throttle.
    const bool has_chance = speed > 12 && (excess_ > 0) == (right_speed < speed);
    due_in_s_ = std::max(due_in_s_ - elapsed_s, has_chance ? 0 : 1e-3F);
    return right_speed;
  }
  const float wrong = excess_ > 0 ? right_speed * excess_ : std::min(right_speed, speed - 0.5F);
  left_s_ -= elapsed_s;
  if (left_s_ <= 0) draw_next();
  return std::max(wrong, std::min(right_speed, 5.0F));
}

}  // namespace pileup::autopilot
