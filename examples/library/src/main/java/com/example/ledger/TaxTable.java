package com.example.ledger;

import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** Tax rates by category. A category such as "food.fresh" inherits from "food". */
public final class TaxTable {
    private final Map<String, BigDecimal> rates;

    public TaxTable(Map<String, BigDecimal> rates) {
        this.rates = Map.copyOf(rates);
    }

    public static TaxTable load(Path file) throws IOException {
        Properties properties = new Properties();
        try (InputStream stream = Files.newInputStream(file)) {
            properties.load(stream);
        }
        Map<String, BigDecimal> table = new HashMap<>();
        for (String name : properties.stringPropertyNames()) {
            String value = properties.getProperty(name).replace("%", "");
            try {
                BigDecimal percent = new BigDecimal(value.strip());
                table.put(name, percent);
            } catch (NumberFormatException e) {
                String message = String.format("%s: bad rate for %s", file, name);
                throw new IOException(message, e);
            }
        }
        return new TaxTable(table);
    }

    public BigDecimal rateFor(String category) {
        String prefix = category;
        while (!rates.containsKey(prefix)) {
            int dot = prefix.lastIndexOf('.');
            if (dot < 0) {
                return rates.getOrDefault("default", BigDecimal.ZERO);
            }
            prefix = prefix.substring(0, dot);
        }
        return rates.get(prefix);
    }

    /** Rounds once for each rate, not for each position. */
    public Map<BigDecimal, Long> taxByRate(Invoice invoice) {
        Map<BigDecimal, Long> totals = new TreeMap<>();
        for (Invoice.Item item : invoice.items()) {
            BigDecimal rate = rateFor(item.category());
            long subtotal = item.unitPrice() * item.quantity();
            totals.merge(rate, subtotal, Long::sum);
        }
        for (Map.Entry<BigDecimal, Long> entry : totals.entrySet()) {
            long tax = Amounts.percentOf(entry.getValue(), entry.getKey());
            entry.setValue(tax);
        }
        return totals;
    }

    public long gross(Invoice invoice) {
        long sum = invoice.net();
        for (long amount : taxByRate(invoice).values()) {
            sum += amount;
        }
        return sum;
    }
}
