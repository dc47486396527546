package pictures

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
)

// The window, in CSS pixels. It holds five screens, and the longest message that Slack takes.
const (
	windowWidth  = 2000
	windowHeight = 5000
)

// Photograph returns a PNG of some screens side by side, with scale pixels to each of a phone's points.
func Photograph(ctx context.Context, screens []Screen, scale int) ([]byte, error) {
	page, err := Page(screens)
	if err != nil {
		return nil, err
	}
	window, err := screenshot(ctx, page, scale)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestCompression}
	err = encoder.Encode(&out, compact(window))
	return out.Bytes(), err
}

func findChromium() (string, error) {
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("the pictures need chromium, chromium-browser or google-chrome on PATH")
}

// screenshot shows a page in a window that is transparent where the page is empty.
func screenshot(ctx context.Context, page []byte, scale int) (image.Image, error) {
	chromium, err := findChromium()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "hjob-pictures")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	pagePath := filepath.Join(folder, "page.html")
	shotPath := filepath.Join(folder, "shot.png")
	if err := os.WriteFile(pagePath, page, 0o600); err != nil {
		return nil, err
	}

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
		"--disable-background-networking", "--disable-component-update",
		"--hide-scrollbars", "--disable-lcd-text", "--font-render-hinting=none", "--default-background-color=00000000",
		"--user-data-dir=" + filepath.Join(folder, "profile"),
		fmt.Sprintf("--window-size=%d,%d", windowWidth, windowHeight),
		fmt.Sprintf("--force-device-scale-factor=%d", scale),
		"--screenshot=" + shotPath,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // without which Chromium does not start as root
	}
	address := url.URL{Scheme: "file", Path: pagePath}
	if output, err := exec.CommandContext(ctx, chromium, append(args, address.String())...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", chromium, err, output)
	}
	shot, err := os.ReadFile(shotPath)
	if err != nil {
		return nil, err
	}
	return png.Decode(bytes.NewReader(shot))
}
