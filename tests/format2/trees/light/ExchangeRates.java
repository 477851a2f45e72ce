package com.example.planning;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Currency;
import java.util.HashMap;
import java.util.Map;

/** Converts between currencies through the one in which the books are kept. */
public final class ExchangeRates {
    private final Map<Currency, BigDecimal> rates = new HashMap<>();
    private final MathContext precision = MathContext.DECIMAL64;
    private final BigDecimal commission;
    private Currency home;

    public ExchangeRates(Currency home, BigDecimal commission) {
        this.home = home;
        this.commission = commission;
    }

    public void quote(Currency currency, BigDecimal price) {
        if (currency.equals(this.home) || price.signum() <= 0) {
            throw new IllegalArgumentException("Cannot quote " + currency + " against " + home);
        }
        rates.put(currency, price);
    }

    public BigDecimal priceOf(Currency currency) {
        BigDecimal price = currency.equals(home) ? BigDecimal.ONE : this.rates.get(currency);
        if (price == null) {
            throw new IllegalArgumentException("No rate from " + currency + " to " + this.home);
        }
        return price;
    }

    public long convert(long units, Currency from, Currency to) {
        BigDecimal ratio = priceOf(from).divide(this.priceOf(to), precision);
        final int shift = to.getDefaultFractionDigits() - from.getDefaultFractionDigits();
        BigDecimal exact = BigDecimal.valueOf(units).multiply(ratio, this.precision);
        final BigDecimal rounded = exact.movePointRight(shift).setScale(0, RoundingMode.HALF_EVEN);
        return rounded.longValueExact();
    }

    public long proceeds(long units, Currency currency) {
        long gross = convert(units, currency, this.home);
        final BigDecimal fee = commission.multiply(BigDecimal.valueOf(gross), precision);
        final long charged = fee.setScale(0, RoundingMode.UP).longValueExact();
        return gross - charged;
    }

    public long worth(Map<Currency, Long> holdings) {
        long total = 0;
        for (final Map.Entry<Currency, Long> entry : holdings.entrySet()) {
            final long v = convert(entry.getValue(), entry.getKey(), home);
            total = Math.addExact(total, v);
        }
        return total;
    }

    public void changeHome(Currency currency) {
        final BigDecimal divisor = priceOf(currency);
        rates.put(this.home, BigDecimal.ONE);
        this.rates.remove(currency);
        for (final Map.Entry<Currency, BigDecimal> e : this.rates.entrySet()) {
            BigDecimal adjusted = e.getValue().divide(divisor, precision);
            e.setValue(adjusted);
        }
        home = currency;
    }
}
