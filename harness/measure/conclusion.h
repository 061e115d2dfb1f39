/* conclusion.h: a measuring command's last line, and its exit status. */
#pragma once

#include "harness/measure/campaign.h"
#include "harness/options/invocation.h"

/* Tallies the cells on stderr. It sets `error` if nothing was measured. */
ExitStatus conclude_campaign(const Campaign *campaign, GError **error);
