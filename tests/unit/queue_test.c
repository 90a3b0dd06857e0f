/* The recorder's queue under many posters. */
#include "agent/shared/queue.h"
#include "tests/support/harness.h"

#include <pthread.h>
#include <sched.h>

enum { POSTERS = 4, MESSAGES = 20000, LONGEST_BYTES = 600 };

static struct queue queue;
static uint32_t received[POSTERS];

/* A message is its number, and then that number's low byte over and over. */
static void *post_all(void *argument)
{
    const uint32_t poster = (uint32_t)(uintptr_t)argument;
    uint64_t seed = poster;
    for (uint32_t number = 0; number < MESSAGES; number++) {
        const size_t size_bytes = sizeof number + random_below(&seed, LONGEST_BYTES);
        void *message;
        while (!(message = queue_reserve(&queue, size_bytes)))
            sched_yield();
        memset(message, (uint8_t)number, size_bytes);
        memcpy(message, &number, sizeof number);
        queue_commit(message, poster + 1);
    }
    return NULL;
}

static void check_message(uint32_t type, const void *message, size_t size_bytes)
{
    const uint32_t number = received[type - 1]++;
    bool is_sound = memcmp(message, &number, sizeof number) == 0;
    for (size_t i = sizeof number; i < size_bytes; i++)
        is_sound = is_sound && ((const uint8_t *)message)[i] == (uint8_t)number;
    if (!is_sound)
        test_fail("message %u of poster %u is wrong", number, type - 1);
}

START_TEST(every_message_arrives_whole_and_in_its_posters_order)
{
    pthread_t posters[POSTERS];
    for (uintptr_t i = 0; i < POSTERS; i++)
        ck_assert_int_eq(pthread_create(&posters[i], NULL, post_all, (void *)i), 0);
    for (int i = 0; i < POSTERS; i++) {
        while (received[i] < MESSAGES)
            queue_drain(&queue, queue.reserved, check_message);
        pthread_join(posters[i], NULL);
    }
    ck_assert_uint_eq(queue_backlog_bytes(&queue), 0);
}
END_TEST

static void count_message(uint32_t type, const void *message, size_t size_bytes)
{
    (void)message;
    (void)size_bytes;
    received[type]++;
}

START_TEST(a_full_queue_drops_and_counts_and_an_unfinished_message_holds_up_the_rest)
{
    ck_assert_ptr_null(queue_reserve(&queue, QUEUE_MESSAGE_MAX_BYTES + 1));
    void *unfinished = queue_reserve(&queue, 8);
    uint32_t posted = 0;
    for (void *message; (message = queue_reserve(&queue, 1000)); posted++)
        queue_commit(message, 1);
    ck_assert_uint_eq(queue.dropped, 2);
    ck_assert_uint_eq(posted, (QUEUE_BYTES - 16) / 1008);
    ck_assert(!queue_drain(&queue, queue.reserved, count_message));
    ck_assert_uint_eq(received[1], 0);
    queue_commit(unfinished, 1);
    ck_assert(queue_drain(&queue, queue.reserved, count_message));
    ck_assert_uint_eq(received[1], posted + 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("queue");
    TCase *all = test_case(suite, "queue", NULL);
    tcase_add_test(all, every_message_arrives_whole_and_in_its_posters_order);
    tcase_add_test(all, a_full_queue_drops_and_counts_and_an_unfinished_message_holds_up_the_rest);
    return suite;
}
