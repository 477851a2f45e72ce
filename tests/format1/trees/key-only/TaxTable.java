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
        Properties newProperties = new Properties();
        try (InputStream ins = Files.newInputStream(file)) {
            newProperties.load(ins);
        }
        Map<String, BigDecimal> tbl = new HashMap<>();
        for (String currentName : newProperties.stringPropertyNames()) {
            String v = newProperties.getProperty(currentName).replace("%", "");
            try {
                BigDecimal percent = new BigDecimal(v.strip());
                tbl.put(currentName, percent);
            } catch (NumberFormatException exc) {
                String currentMessage = String.format("%s: bad rate for %s", file, currentName);
                throw new IOException(currentMessage, exc);
            }
        }
        return new TaxTable(tbl);
    }

    public BigDecimal rateFor(String category) {
        String prefixString = category;
        while (!rates.containsKey(prefixString)) {
            int dotIndex = prefixString.lastIndexOf('.');
            if (dotIndex < 0) {
                return rates.getOrDefault("default", BigDecimal.ZERO);
            }
            prefixString = prefixString.substring(0, dotIndex);
        }
        return rates.get(prefixString);
    }

    /** Rounds once for each rate, not for each position. */
    public Map<BigDecimal, Long> taxByRate(Invoice invoice) {
        Map<BigDecimal, Long> totals = new TreeMap<>();
        for (Invoice.Item item : invoice.items()) {
            BigDecimal curRateDecimal = rateFor(item.category());
            long subtotal = item.unitPrice() * item.quantity();
            totals.merge(curRateDecimal, subtotal, Long::sum);
        }
        for (Map.Entry<BigDecimal, Long> currentEntry : totals.entrySet()) {
            long curTaxValue = Amounts.percentOf(currentEntry.getValue(), currentEntry.getKey());
            currentEntry.setValue(curTaxValue);
        }
        return totals;
    }

    public long gross(Invoice invoice) {
        long total = invoice.net();
        for (long curAmount : taxByRate(invoice).values()) {
            total += curAmount;
        }
        return total;
    }
}
