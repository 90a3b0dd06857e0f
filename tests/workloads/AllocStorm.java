import java.util.*;

/**
 * Allocation storm under a framework-like stack. -Ddepth=N (default 100, at most 320) Java frames, each a distinct
 * method. Eight routes order the layers differently, so the calls between layers stay megamorphic and two Java
 * frames share one machine frame. -Dthreads=N runs that many storms.
 */
public class AllocStorm implements Runnable {
    abstract static class Layer { Layer next; abstract long handle(int r); }

    static final class Leaf extends Layer {
        final Object[] ring = new Object[1024];
        long handle(int r) {
            long sum = 0;
            for (int i = 0; i < 1024; i += 4) {
                byte[] b = new byte[32 + ((r + i) & 127)];
                ring[i] = b;
                ring[i + 1] = new long[6];
                ring[i + 2] = new AbstractMap.SimpleEntry<>(b, this);
                ring[i + 3] = Integer.toString(r + i);
                sum += b.length;
            }
            return sum;
        }
    }

    final Layer[] routes = new Layer[8];
    long sink;

    public AllocStorm() {
        int layers = Math.max(1, (Integer.getInteger("depth", 100) - 4) / 2);
        Random random = new Random(1);
        List<Integer> order = new ArrayList<>();
        for (int i = 0; i < layers; i++) order.add(i);
        for (int r = 0; r < routes.length; r++) {
            Collections.shuffle(order, random);
            Layer head = new Leaf();
            for (int id : order) { Layer l = layer(id); l.next = head; head = l; }
            routes[r] = head;
        }
    }

    public void run() { for (int r = 0; r < 2000; r++) sink += routes[r & 7].handle(r); }

    public static void main(String[] args) throws Exception {
        for (int i = Integer.getInteger("threads", 1); i > 1; i--) {
            Thread thread = new Thread(() -> { for (AllocStorm storm = new AllocStorm(); ; ) storm.run(); });
            thread.setDaemon(true);
            thread.start();
        }
        Rounds.run(new AllocStorm());
    }

    static Layer layer(int id) {
        switch (id) {
            case 0: return new L0();
            case 1: return new L1();
            case 2: return new L2();
            case 3: return new L3();
            case 4: return new L4();
            case 5: return new L5();
            case 6: return new L6();
            case 7: return new L7();
            case 8: return new L8();
            case 9: return new L9();
            case 10: return new L10();
            case 11: return new L11();
            case 12: return new L12();
            case 13: return new L13();
            case 14: return new L14();
            case 15: return new L15();
            case 16: return new L16();
            case 17: return new L17();
            case 18: return new L18();
            case 19: return new L19();
            case 20: return new L20();
            case 21: return new L21();
            case 22: return new L22();
            case 23: return new L23();
            case 24: return new L24();
            case 25: return new L25();
            case 26: return new L26();
            case 27: return new L27();
            case 28: return new L28();
            case 29: return new L29();
            case 30: return new L30();
            case 31: return new L31();
            case 32: return new L32();
            case 33: return new L33();
            case 34: return new L34();
            case 35: return new L35();
            case 36: return new L36();
            case 37: return new L37();
            case 38: return new L38();
            case 39: return new L39();
            case 40: return new L40();
            case 41: return new L41();
            case 42: return new L42();
            case 43: return new L43();
            case 44: return new L44();
            case 45: return new L45();
            case 46: return new L46();
            case 47: return new L47();
            case 48: return new L48();
            case 49: return new L49();
            case 50: return new L50();
            case 51: return new L51();
            case 52: return new L52();
            case 53: return new L53();
            case 54: return new L54();
            case 55: return new L55();
            case 56: return new L56();
            case 57: return new L57();
            case 58: return new L58();
            case 59: return new L59();
            case 60: return new L60();
            case 61: return new L61();
            case 62: return new L62();
            case 63: return new L63();
            case 64: return new L64();
            case 65: return new L65();
            case 66: return new L66();
            case 67: return new L67();
            case 68: return new L68();
            case 69: return new L69();
            case 70: return new L70();
            case 71: return new L71();
            case 72: return new L72();
            case 73: return new L73();
            case 74: return new L74();
            case 75: return new L75();
            case 76: return new L76();
            case 77: return new L77();
            case 78: return new L78();
            case 79: return new L79();
            case 80: return new L80();
            case 81: return new L81();
            case 82: return new L82();
            case 83: return new L83();
            case 84: return new L84();
            case 85: return new L85();
            case 86: return new L86();
            case 87: return new L87();
            case 88: return new L88();
            case 89: return new L89();
            case 90: return new L90();
            case 91: return new L91();
            case 92: return new L92();
            case 93: return new L93();
            case 94: return new L94();
            case 95: return new L95();
            case 96: return new L96();
            case 97: return new L97();
            case 98: return new L98();
            case 99: return new L99();
            case 100: return new L100();
            case 101: return new L101();
            case 102: return new L102();
            case 103: return new L103();
            case 104: return new L104();
            case 105: return new L105();
            case 106: return new L106();
            case 107: return new L107();
            case 108: return new L108();
            case 109: return new L109();
            case 110: return new L110();
            case 111: return new L111();
            case 112: return new L112();
            case 113: return new L113();
            case 114: return new L114();
            case 115: return new L115();
            case 116: return new L116();
            case 117: return new L117();
            case 118: return new L118();
            case 119: return new L119();
            case 120: return new L120();
            case 121: return new L121();
            case 122: return new L122();
            case 123: return new L123();
            case 124: return new L124();
            case 125: return new L125();
            case 126: return new L126();
            case 127: return new L127();
            case 128: return new L128();
            case 129: return new L129();
            case 130: return new L130();
            case 131: return new L131();
            case 132: return new L132();
            case 133: return new L133();
            case 134: return new L134();
            case 135: return new L135();
            case 136: return new L136();
            case 137: return new L137();
            case 138: return new L138();
            case 139: return new L139();
            case 140: return new L140();
            case 141: return new L141();
            case 142: return new L142();
            case 143: return new L143();
            case 144: return new L144();
            case 145: return new L145();
            case 146: return new L146();
            case 147: return new L147();
            case 148: return new L148();
            case 149: return new L149();
            case 150: return new L150();
            case 151: return new L151();
            case 152: return new L152();
            case 153: return new L153();
            case 154: return new L154();
            case 155: return new L155();
            case 156: return new L156();
            case 157: return new L157();
            case 158: return new L158();
            case 159: return new L159();
            default: throw new IllegalArgumentException("depth is at most 320");
        }
    }

    static final class L0 extends Layer { long handle(int r) { return pass(r) + 0; } long pass(int r) { return next.handle(r); } }
    static final class L1 extends Layer { long handle(int r) { return pass(r) + 1; } long pass(int r) { return next.handle(r); } }
    static final class L2 extends Layer { long handle(int r) { return pass(r) + 2; } long pass(int r) { return next.handle(r); } }
    static final class L3 extends Layer { long handle(int r) { return pass(r) + 3; } long pass(int r) { return next.handle(r); } }
    static final class L4 extends Layer { long handle(int r) { return pass(r) + 4; } long pass(int r) { return next.handle(r); } }
    static final class L5 extends Layer { long handle(int r) { return pass(r) + 5; } long pass(int r) { return next.handle(r); } }
    static final class L6 extends Layer { long handle(int r) { return pass(r) + 6; } long pass(int r) { return next.handle(r); } }
    static final class L7 extends Layer { long handle(int r) { return pass(r) + 7; } long pass(int r) { return next.handle(r); } }
    static final class L8 extends Layer { long handle(int r) { return pass(r) + 8; } long pass(int r) { return next.handle(r); } }
    static final class L9 extends Layer { long handle(int r) { return pass(r) + 9; } long pass(int r) { return next.handle(r); } }
    static final class L10 extends Layer { long handle(int r) { return pass(r) + 10; } long pass(int r) { return next.handle(r); } }
    static final class L11 extends Layer { long handle(int r) { return pass(r) + 11; } long pass(int r) { return next.handle(r); } }
    static final class L12 extends Layer { long handle(int r) { return pass(r) + 12; } long pass(int r) { return next.handle(r); } }
    static final class L13 extends Layer { long handle(int r) { return pass(r) + 13; } long pass(int r) { return next.handle(r); } }
    static final class L14 extends Layer { long handle(int r) { return pass(r) + 14; } long pass(int r) { return next.handle(r); } }
    static final class L15 extends Layer { long handle(int r) { return pass(r) + 15; } long pass(int r) { return next.handle(r); } }
    static final class L16 extends Layer { long handle(int r) { return pass(r) + 16; } long pass(int r) { return next.handle(r); } }
    static final class L17 extends Layer { long handle(int r) { return pass(r) + 17; } long pass(int r) { return next.handle(r); } }
    static final class L18 extends Layer { long handle(int r) { return pass(r) + 18; } long pass(int r) { return next.handle(r); } }
    static final class L19 extends Layer { long handle(int r) { return pass(r) + 19; } long pass(int r) { return next.handle(r); } }
    static final class L20 extends Layer { long handle(int r) { return pass(r) + 20; } long pass(int r) { return next.handle(r); } }
    static final class L21 extends Layer { long handle(int r) { return pass(r) + 21; } long pass(int r) { return next.handle(r); } }
    static final class L22 extends Layer { long handle(int r) { return pass(r) + 22; } long pass(int r) { return next.handle(r); } }
    static final class L23 extends Layer { long handle(int r) { return pass(r) + 23; } long pass(int r) { return next.handle(r); } }
    static final class L24 extends Layer { long handle(int r) { return pass(r) + 24; } long pass(int r) { return next.handle(r); } }
    static final class L25 extends Layer { long handle(int r) { return pass(r) + 25; } long pass(int r) { return next.handle(r); } }
    static final class L26 extends Layer { long handle(int r) { return pass(r) + 26; } long pass(int r) { return next.handle(r); } }
    static final class L27 extends Layer { long handle(int r) { return pass(r) + 27; } long pass(int r) { return next.handle(r); } }
    static final class L28 extends Layer { long handle(int r) { return pass(r) + 28; } long pass(int r) { return next.handle(r); } }
    static final class L29 extends Layer { long handle(int r) { return pass(r) + 29; } long pass(int r) { return next.handle(r); } }
    static final class L30 extends Layer { long handle(int r) { return pass(r) + 30; } long pass(int r) { return next.handle(r); } }
    static final class L31 extends Layer { long handle(int r) { return pass(r) + 31; } long pass(int r) { return next.handle(r); } }
    static final class L32 extends Layer { long handle(int r) { return pass(r) + 32; } long pass(int r) { return next.handle(r); } }
    static final class L33 extends Layer { long handle(int r) { return pass(r) + 33; } long pass(int r) { return next.handle(r); } }
    static final class L34 extends Layer { long handle(int r) { return pass(r) + 34; } long pass(int r) { return next.handle(r); } }
    static final class L35 extends Layer { long handle(int r) { return pass(r) + 35; } long pass(int r) { return next.handle(r); } }
    static final class L36 extends Layer { long handle(int r) { return pass(r) + 36; } long pass(int r) { return next.handle(r); } }
    static final class L37 extends Layer { long handle(int r) { return pass(r) + 37; } long pass(int r) { return next.handle(r); } }
    static final class L38 extends Layer { long handle(int r) { return pass(r) + 38; } long pass(int r) { return next.handle(r); } }
    static final class L39 extends Layer { long handle(int r) { return pass(r) + 39; } long pass(int r) { return next.handle(r); } }
    static final class L40 extends Layer { long handle(int r) { return pass(r) + 40; } long pass(int r) { return next.handle(r); } }
    static final class L41 extends Layer { long handle(int r) { return pass(r) + 41; } long pass(int r) { return next.handle(r); } }
    static final class L42 extends Layer { long handle(int r) { return pass(r) + 42; } long pass(int r) { return next.handle(r); } }
    static final class L43 extends Layer { long handle(int r) { return pass(r) + 43; } long pass(int r) { return next.handle(r); } }
    static final class L44 extends Layer { long handle(int r) { return pass(r) + 44; } long pass(int r) { return next.handle(r); } }
    static final class L45 extends Layer { long handle(int r) { return pass(r) + 45; } long pass(int r) { return next.handle(r); } }
    static final class L46 extends Layer { long handle(int r) { return pass(r) + 46; } long pass(int r) { return next.handle(r); } }
    static final class L47 extends Layer { long handle(int r) { return pass(r) + 47; } long pass(int r) { return next.handle(r); } }
    static final class L48 extends Layer { long handle(int r) { return pass(r) + 48; } long pass(int r) { return next.handle(r); } }
    static final class L49 extends Layer { long handle(int r) { return pass(r) + 49; } long pass(int r) { return next.handle(r); } }
    static final class L50 extends Layer { long handle(int r) { return pass(r) + 50; } long pass(int r) { return next.handle(r); } }
    static final class L51 extends Layer { long handle(int r) { return pass(r) + 51; } long pass(int r) { return next.handle(r); } }
    static final class L52 extends Layer { long handle(int r) { return pass(r) + 52; } long pass(int r) { return next.handle(r); } }
    static final class L53 extends Layer { long handle(int r) { return pass(r) + 53; } long pass(int r) { return next.handle(r); } }
    static final class L54 extends Layer { long handle(int r) { return pass(r) + 54; } long pass(int r) { return next.handle(r); } }
    static final class L55 extends Layer { long handle(int r) { return pass(r) + 55; } long pass(int r) { return next.handle(r); } }
    static final class L56 extends Layer { long handle(int r) { return pass(r) + 56; } long pass(int r) { return next.handle(r); } }
    static final class L57 extends Layer { long handle(int r) { return pass(r) + 57; } long pass(int r) { return next.handle(r); } }
    static final class L58 extends Layer { long handle(int r) { return pass(r) + 58; } long pass(int r) { return next.handle(r); } }
    static final class L59 extends Layer { long handle(int r) { return pass(r) + 59; } long pass(int r) { return next.handle(r); } }
    static final class L60 extends Layer { long handle(int r) { return pass(r) + 60; } long pass(int r) { return next.handle(r); } }
    static final class L61 extends Layer { long handle(int r) { return pass(r) + 61; } long pass(int r) { return next.handle(r); } }
    static final class L62 extends Layer { long handle(int r) { return pass(r) + 62; } long pass(int r) { return next.handle(r); } }
    static final class L63 extends Layer { long handle(int r) { return pass(r) + 63; } long pass(int r) { return next.handle(r); } }
    static final class L64 extends Layer { long handle(int r) { return pass(r) + 64; } long pass(int r) { return next.handle(r); } }
    static final class L65 extends Layer { long handle(int r) { return pass(r) + 65; } long pass(int r) { return next.handle(r); } }
    static final class L66 extends Layer { long handle(int r) { return pass(r) + 66; } long pass(int r) { return next.handle(r); } }
    static final class L67 extends Layer { long handle(int r) { return pass(r) + 67; } long pass(int r) { return next.handle(r); } }
    static final class L68 extends Layer { long handle(int r) { return pass(r) + 68; } long pass(int r) { return next.handle(r); } }
    static final class L69 extends Layer { long handle(int r) { return pass(r) + 69; } long pass(int r) { return next.handle(r); } }
    static final class L70 extends Layer { long handle(int r) { return pass(r) + 70; } long pass(int r) { return next.handle(r); } }
    static final class L71 extends Layer { long handle(int r) { return pass(r) + 71; } long pass(int r) { return next.handle(r); } }
    static final class L72 extends Layer { long handle(int r) { return pass(r) + 72; } long pass(int r) { return next.handle(r); } }
    static final class L73 extends Layer { long handle(int r) { return pass(r) + 73; } long pass(int r) { return next.handle(r); } }
    static final class L74 extends Layer { long handle(int r) { return pass(r) + 74; } long pass(int r) { return next.handle(r); } }
    static final class L75 extends Layer { long handle(int r) { return pass(r) + 75; } long pass(int r) { return next.handle(r); } }
    static final class L76 extends Layer { long handle(int r) { return pass(r) + 76; } long pass(int r) { return next.handle(r); } }
    static final class L77 extends Layer { long handle(int r) { return pass(r) + 77; } long pass(int r) { return next.handle(r); } }
    static final class L78 extends Layer { long handle(int r) { return pass(r) + 78; } long pass(int r) { return next.handle(r); } }
    static final class L79 extends Layer { long handle(int r) { return pass(r) + 79; } long pass(int r) { return next.handle(r); } }
    static final class L80 extends Layer { long handle(int r) { return pass(r) + 80; } long pass(int r) { return next.handle(r); } }
    static final class L81 extends Layer { long handle(int r) { return pass(r) + 81; } long pass(int r) { return next.handle(r); } }
    static final class L82 extends Layer { long handle(int r) { return pass(r) + 82; } long pass(int r) { return next.handle(r); } }
    static final class L83 extends Layer { long handle(int r) { return pass(r) + 83; } long pass(int r) { return next.handle(r); } }
    static final class L84 extends Layer { long handle(int r) { return pass(r) + 84; } long pass(int r) { return next.handle(r); } }
    static final class L85 extends Layer { long handle(int r) { return pass(r) + 85; } long pass(int r) { return next.handle(r); } }
    static final class L86 extends Layer { long handle(int r) { return pass(r) + 86; } long pass(int r) { return next.handle(r); } }
    static final class L87 extends Layer { long handle(int r) { return pass(r) + 87; } long pass(int r) { return next.handle(r); } }
    static final class L88 extends Layer { long handle(int r) { return pass(r) + 88; } long pass(int r) { return next.handle(r); } }
    static final class L89 extends Layer { long handle(int r) { return pass(r) + 89; } long pass(int r) { return next.handle(r); } }
    static final class L90 extends Layer { long handle(int r) { return pass(r) + 90; } long pass(int r) { return next.handle(r); } }
    static final class L91 extends Layer { long handle(int r) { return pass(r) + 91; } long pass(int r) { return next.handle(r); } }
    static final class L92 extends Layer { long handle(int r) { return pass(r) + 92; } long pass(int r) { return next.handle(r); } }
    static final class L93 extends Layer { long handle(int r) { return pass(r) + 93; } long pass(int r) { return next.handle(r); } }
    static final class L94 extends Layer { long handle(int r) { return pass(r) + 94; } long pass(int r) { return next.handle(r); } }
    static final class L95 extends Layer { long handle(int r) { return pass(r) + 95; } long pass(int r) { return next.handle(r); } }
    static final class L96 extends Layer { long handle(int r) { return pass(r) + 96; } long pass(int r) { return next.handle(r); } }
    static final class L97 extends Layer { long handle(int r) { return pass(r) + 97; } long pass(int r) { return next.handle(r); } }
    static final class L98 extends Layer { long handle(int r) { return pass(r) + 98; } long pass(int r) { return next.handle(r); } }
    static final class L99 extends Layer { long handle(int r) { return pass(r) + 99; } long pass(int r) { return next.handle(r); } }
    static final class L100 extends Layer { long handle(int r) { return pass(r) + 100; } long pass(int r) { return next.handle(r); } }
    static final class L101 extends Layer { long handle(int r) { return pass(r) + 101; } long pass(int r) { return next.handle(r); } }
    static final class L102 extends Layer { long handle(int r) { return pass(r) + 102; } long pass(int r) { return next.handle(r); } }
    static final class L103 extends Layer { long handle(int r) { return pass(r) + 103; } long pass(int r) { return next.handle(r); } }
    static final class L104 extends Layer { long handle(int r) { return pass(r) + 104; } long pass(int r) { return next.handle(r); } }
    static final class L105 extends Layer { long handle(int r) { return pass(r) + 105; } long pass(int r) { return next.handle(r); } }
    static final class L106 extends Layer { long handle(int r) { return pass(r) + 106; } long pass(int r) { return next.handle(r); } }
    static final class L107 extends Layer { long handle(int r) { return pass(r) + 107; } long pass(int r) { return next.handle(r); } }
    static final class L108 extends Layer { long handle(int r) { return pass(r) + 108; } long pass(int r) { return next.handle(r); } }
    static final class L109 extends Layer { long handle(int r) { return pass(r) + 109; } long pass(int r) { return next.handle(r); } }
    static final class L110 extends Layer { long handle(int r) { return pass(r) + 110; } long pass(int r) { return next.handle(r); } }
    static final class L111 extends Layer { long handle(int r) { return pass(r) + 111; } long pass(int r) { return next.handle(r); } }
    static final class L112 extends Layer { long handle(int r) { return pass(r) + 112; } long pass(int r) { return next.handle(r); } }
    static final class L113 extends Layer { long handle(int r) { return pass(r) + 113; } long pass(int r) { return next.handle(r); } }
    static final class L114 extends Layer { long handle(int r) { return pass(r) + 114; } long pass(int r) { return next.handle(r); } }
    static final class L115 extends Layer { long handle(int r) { return pass(r) + 115; } long pass(int r) { return next.handle(r); } }
    static final class L116 extends Layer { long handle(int r) { return pass(r) + 116; } long pass(int r) { return next.handle(r); } }
    static final class L117 extends Layer { long handle(int r) { return pass(r) + 117; } long pass(int r) { return next.handle(r); } }
    static final class L118 extends Layer { long handle(int r) { return pass(r) + 118; } long pass(int r) { return next.handle(r); } }
    static final class L119 extends Layer { long handle(int r) { return pass(r) + 119; } long pass(int r) { return next.handle(r); } }
    static final class L120 extends Layer { long handle(int r) { return pass(r) + 120; } long pass(int r) { return next.handle(r); } }
    static final class L121 extends Layer { long handle(int r) { return pass(r) + 121; } long pass(int r) { return next.handle(r); } }
    static final class L122 extends Layer { long handle(int r) { return pass(r) + 122; } long pass(int r) { return next.handle(r); } }
    static final class L123 extends Layer { long handle(int r) { return pass(r) + 123; } long pass(int r) { return next.handle(r); } }
    static final class L124 extends Layer { long handle(int r) { return pass(r) + 124; } long pass(int r) { return next.handle(r); } }
    static final class L125 extends Layer { long handle(int r) { return pass(r) + 125; } long pass(int r) { return next.handle(r); } }
    static final class L126 extends Layer { long handle(int r) { return pass(r) + 126; } long pass(int r) { return next.handle(r); } }
    static final class L127 extends Layer { long handle(int r) { return pass(r) + 127; } long pass(int r) { return next.handle(r); } }
    static final class L128 extends Layer { long handle(int r) { return pass(r) + 128; } long pass(int r) { return next.handle(r); } }
    static final class L129 extends Layer { long handle(int r) { return pass(r) + 129; } long pass(int r) { return next.handle(r); } }
    static final class L130 extends Layer { long handle(int r) { return pass(r) + 130; } long pass(int r) { return next.handle(r); } }
    static final class L131 extends Layer { long handle(int r) { return pass(r) + 131; } long pass(int r) { return next.handle(r); } }
    static final class L132 extends Layer { long handle(int r) { return pass(r) + 132; } long pass(int r) { return next.handle(r); } }
    static final class L133 extends Layer { long handle(int r) { return pass(r) + 133; } long pass(int r) { return next.handle(r); } }
    static final class L134 extends Layer { long handle(int r) { return pass(r) + 134; } long pass(int r) { return next.handle(r); } }
    static final class L135 extends Layer { long handle(int r) { return pass(r) + 135; } long pass(int r) { return next.handle(r); } }
    static final class L136 extends Layer { long handle(int r) { return pass(r) + 136; } long pass(int r) { return next.handle(r); } }
    static final class L137 extends Layer { long handle(int r) { return pass(r) + 137; } long pass(int r) { return next.handle(r); } }
    static final class L138 extends Layer { long handle(int r) { return pass(r) + 138; } long pass(int r) { return next.handle(r); } }
    static final class L139 extends Layer { long handle(int r) { return pass(r) + 139; } long pass(int r) { return next.handle(r); } }
    static final class L140 extends Layer { long handle(int r) { return pass(r) + 140; } long pass(int r) { return next.handle(r); } }
    static final class L141 extends Layer { long handle(int r) { return pass(r) + 141; } long pass(int r) { return next.handle(r); } }
    static final class L142 extends Layer { long handle(int r) { return pass(r) + 142; } long pass(int r) { return next.handle(r); } }
    static final class L143 extends Layer { long handle(int r) { return pass(r) + 143; } long pass(int r) { return next.handle(r); } }
    static final class L144 extends Layer { long handle(int r) { return pass(r) + 144; } long pass(int r) { return next.handle(r); } }
    static final class L145 extends Layer { long handle(int r) { return pass(r) + 145; } long pass(int r) { return next.handle(r); } }
    static final class L146 extends Layer { long handle(int r) { return pass(r) + 146; } long pass(int r) { return next.handle(r); } }
    static final class L147 extends Layer { long handle(int r) { return pass(r) + 147; } long pass(int r) { return next.handle(r); } }
    static final class L148 extends Layer { long handle(int r) { return pass(r) + 148; } long pass(int r) { return next.handle(r); } }
    static final class L149 extends Layer { long handle(int r) { return pass(r) + 149; } long pass(int r) { return next.handle(r); } }
    static final class L150 extends Layer { long handle(int r) { return pass(r) + 150; } long pass(int r) { return next.handle(r); } }
    static final class L151 extends Layer { long handle(int r) { return pass(r) + 151; } long pass(int r) { return next.handle(r); } }
    static final class L152 extends Layer { long handle(int r) { return pass(r) + 152; } long pass(int r) { return next.handle(r); } }
    static final class L153 extends Layer { long handle(int r) { return pass(r) + 153; } long pass(int r) { return next.handle(r); } }
    static final class L154 extends Layer { long handle(int r) { return pass(r) + 154; } long pass(int r) { return next.handle(r); } }
    static final class L155 extends Layer { long handle(int r) { return pass(r) + 155; } long pass(int r) { return next.handle(r); } }
    static final class L156 extends Layer { long handle(int r) { return pass(r) + 156; } long pass(int r) { return next.handle(r); } }
    static final class L157 extends Layer { long handle(int r) { return pass(r) + 157; } long pass(int r) { return next.handle(r); } }
    static final class L158 extends Layer { long handle(int r) { return pass(r) + 158; } long pass(int r) { return next.handle(r); } }
    static final class L159 extends Layer { long handle(int r) { return pass(r) + 159; } long pass(int r) { return next.handle(r); } }
}
