/* Makes unchanged queries fast. docs/architecture.md describes how. */
#ifndef PGLZ_ACCELERATE_HOOKS_H
#define PGLZ_ACCELERATE_HOOKS_H

void accelerate_install_hooks(void);

#endif
