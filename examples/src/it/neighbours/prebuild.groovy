def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
sample.writeFactor('files/src/main/resources/weights/named.safetensors', 2)
sample.writeFactor('crowded/src/main/resources/crowded.safetensors', 3)
true
