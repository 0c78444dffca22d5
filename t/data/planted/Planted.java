/** One method burns time, one allocates, and one waits for a lock that main holds. */
public class Planted {
    static final Object LOCK = new Object();
    static volatile Object kept;

    static long burn(long rounds) {
        long x = 1;
        for (long i = 0; i < rounds; i++) x = x * 6364136223846793005L + (x >>> 7);
        return x;
    }

    static void litter() {
        for (int i = 0; i < 2000; i++) kept = new long[16384];
    }

    static void queue() {
        synchronized (LOCK) {
            kept = null;
        }
    }

    /** With an argument, it stops for a line of input while the lock is wanted. */
    public static void main(String[] args) throws Exception {
        Thread waiter = new Thread(Planted::queue, "the waiter");
        synchronized (LOCK) {
            waiter.start();
            while (waiter.getState() != Thread.State.BLOCKED) Thread.sleep(1);
            if (args.length > 0) {
                System.out.println(ProcessHandle.current().pid());
                System.in.read();
                return;
            }
            for (int i = 0; i < 400; i++) kept = burn(1000000);
        }
        waiter.join();
        litter();
    }
}
