#include "tests/unit/support/support.h"
