#pragma once

#include "chalkgrad/explain/detail/derivation.hpp"
#include "chalkgrad/explain/detail/language.hpp"

// The languages that are for reading. All three write an op through its own notation.
namespace chalkgrad::detail {

Language text_language(const Derivation& derivation);

/// For a formula in mathematics mode, with the package amsmath.
Language latex_language(const Derivation& derivation);

/// For the contents of a <math> element.
Language mathml_language(const Derivation& derivation);

}  // namespace chalkgrad::detail
