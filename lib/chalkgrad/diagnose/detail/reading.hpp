#pragma once

#include "chalkgrad/diagnose/detail/matching.hpp"
#include "chalkgrad/diagnose/diagnosis.hpp"

namespace chalkgrad::detail {

/// One attempt's answers to one set of probes, read under one order of unrolling.
struct Reading {
    const Attempt* attempt;
    Evidence cost;
    Evidence gradient;
    Match cost_match = {};
    Match gradient_match = {};
};

/// All that a reading shows, but for the conventions, which only a comparison of readings can show.
Diagnosis diagnosis_of(const Reading& reading);

/// The diagnosis without what this level of hints holds back.
Diagnosis limited(Diagnosis diagnosis, Hints hints);

}  // namespace chalkgrad::detail
