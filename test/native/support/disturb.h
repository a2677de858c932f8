/* Rare events, on demand. Apart from the tests that use them, because the
 * core's headers and the reader's cannot share a file. */
#ifndef TEST_SUPPORT_DISTURB_H
#define TEST_SUPPORT_DISTURB_H

/* Puts this thread's clock a minute ahead. It must have recorded an event. */
void skew_clock(void);

/* Has the recorder find no live capture, which changes the gate's token. */
void look_for_a_capture(void *unused);

#endif
