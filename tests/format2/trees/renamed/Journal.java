package com.example.ledger;

import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Double-entry postings, each sealed with a hash of all before it. */
public final class Journal {
    public record Posting(LocalDate date, String debit, String credit, long cents, String seal) {}

    private final List<Posting> postings = new ArrayList<>();

    public Posting post(LocalDate date, String debit, String credit, long cents) {
        final int v97 = this.postings.size();
        final String v5 = v97 == 0 ? "" : this.postings.get(v97 - 1).seal();
        String v65 = seal(v5, date, debit, credit, cents);
        final Posting v38 = new Posting(date, debit, credit, cents, v65);
        postings.add(v38);
        return v38;
    }

    public int firstTampered() {
        String v45 = "";
        for (int v27 = 0; v27 < postings.size(); ++v27) {
            final Posting v36 = postings.get(v27);
            String v12 = seal(v45, v36.date(), v36.debit(), v36.credit(), v36.cents());
            if (!v12.equals(v36.seal())) {
                return v27;
            }
            v45 = v12;
        }
        return -1;
    }

    public Map<String, Long> balances(LocalDate until) {
        final Map<String, Long> v32 = new TreeMap<>();
        for (Posting v68 : postings) {
            boolean v77 = !v68.date().isAfter(until);
            long v39 = v77 ? v68.cents() : 0;
            v32.merge(v68.debit(), v39, Long::sum);
            v32.merge(v68.credit(), -v39, Long::sum);
        }
        return v32;
    }

    public void export(Path file) throws IOException {
        Path v9 = file.toAbsolutePath().getParent();
        Path v87 = Files.createTempFile(v9, "journal", ".tmp");
        try (BufferedWriter v71 = Files.newBufferedWriter(v87)) {
            for (Posting v55 : postings) {
                String v81 = Long.toString(v55.cents());
                String v70 = String.join("\t", v55.date().toString(), v55.debit(), v55.credit(), v81);
                v71.write(v70 + "\t" + v55.seal());
                v71.newLine();
            }
        } catch (IOException v66) {
            Files.deleteIfExists(v87);
            throw v66;
        }
        Files.move(v87, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private static String seal(Object... parts) {
        try {
            final MessageDigest v70 = MessageDigest.getInstance("SHA-256");
            for (Object v11 : parts) {
                byte[] v51 = String.valueOf(v11).getBytes(StandardCharsets.UTF_8);
                v70.update(v51);
                v70.update((byte) 0);
            }
            final byte[] v85 = v70.digest();
            return HexFormat.of().formatHex(v85);
        } catch (NoSuchAlgorithmException v78) {
            throw new IllegalStateException(v78);
        }
    }
}
