def draw(ax, inputs):
    along, out = inputs.draws["along"][0, :500], inputs.draws["out"][0, :500]
    ax.plot(along, out, ".", alpha=0.3, markeredgewidth=0)
    ax.plot(inputs.data["position"], 0 * inputs.data["position"], "|", markersize=10)
    ax.set(xlabel="Along the shore (km)", ylabel="Out to sea (km)", title="Where the lighthouse may be")
