/* flush.h: empties the processors' caches. */
#pragma once

/* Afterwards, no core that this thread may run on holds any of the data that it had. */
void flush_caches(void);
