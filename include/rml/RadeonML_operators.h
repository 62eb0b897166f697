/* AMD's spelling of the include. */
#include "../RadeonML_operators.h"
