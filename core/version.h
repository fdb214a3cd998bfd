// The release number.
#pragma once

#define SHOAL_VERSION "0.2.0-dev"
